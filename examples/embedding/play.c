/* Plays a patch from memory through santoor.h, and shows what comes back.
 *
 *     cc -Iinclude examples/embedding/play.c -Ltarget/release -lsantoor -lm
 */
#include <math.h>
#include <santoor.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 480, BUFFERS = 50 };

static const char PATCH[] =
    "note = [r /note] -> [pluck~] => [dac~]\n"
    "note -> [mtof] -> [s /hz]\n";

static void check(SantoorStatus status) {
    if (status < 0) {
        fprintf(stderr, "status %d: %s\n", (int)status, santoor_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    SantoorHandle settings, engine, controller;
    check(santoor_new_settings(48000, 0, 2, &settings));
    check(santoor_add_asset(settings, "main.wire", (const uint8_t *)PATCH, sizeof PATCH - 1));
    check(santoor_open(settings, "main.wire", &engine, &controller));

    const SantoorValue note = {NULL, 69};
    check(santoor_send_at(controller, 4800, "/note", &note, 1));

    float stereo[2 * FRAMES], peak = 0;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        /* In a game, this call alone is in the audio callback. */
        check(santoor_process(engine, NULL, stereo, FRAMES));
        for (int index = 0; index < 2 * FRAMES; index++) peak = fmaxf(peak, fabsf(stereo[index]));

        SantoorReport report;
        while (santoor_poll(controller, &report) == SANTOOR_STATUS_OK) {
            if (report.kind == SANTOOR_KIND_SENT && report.count == 1)
                printf("%s %.0f at frame %llu\n", report.text, report.words[0].number,
                       (unsigned long long)report.frame);
            else
                puts(report.text);
        }
    }
    printf("peak %.2f\n", peak);

    check(santoor_close(engine));
    check(santoor_close(controller));
    check(santoor_close(settings));
    return EXIT_SUCCESS;
}
