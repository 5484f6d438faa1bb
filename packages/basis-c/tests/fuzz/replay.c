/* Exercises the payloads in the given files. Those named *.refused must not load; others must. */
#include "fuzz/exercise.h"

int main(int count, char **paths) {
    static uint8_t buffer[MAX_LENGTH + 1];
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        puts(paths[i]);
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file);
        size_t size = fread(buffer, 1, sizeof buffer, file);
        fclose(file);
        REQUIRE(size <= MAX_LENGTH);
        /* An exact block, so that a sanitizer sees any read past its end. */
        uint8_t *payload = memcpy(malloc(size), buffer, size);
        REQUIRE(exercise(payload, size) == !strstr(paths[i], ".refused"));
        free(payload);
    }
}
