"""``python -m wlearn_basis.cli`` is the command."""

import sys

from . import main

sys.exit(main())
