#include "data/table.h"
#define indicators_pull_back inputs_pull_back
