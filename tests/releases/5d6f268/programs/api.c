/* A program written against this release, which uses all of its C API. It prints "ok" and nothing else. */
#include "santoor.h"
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define SAME(name, value) _Static_assert((name) == (value), #name)
SAME(SANTOOR_STATUS_OK, 0);
SAME(SANTOOR_STATUS_EMPTY, 1);
SAME(SANTOOR_STATUS_BAD_ARGUMENT, -1);
SAME(SANTOOR_STATUS_BAD_HANDLE, -2);
SAME(SANTOOR_STATUS_BUSY, -3);
SAME(SANTOOR_STATUS_FAILED, -4);
SAME(SANTOOR_STATUS_BUG, -5);
SAME(SANTOOR_KIND_PRINT, 0);
SAME(SANTOOR_KIND_WARNING, 1);
SAME(SANTOOR_KIND_ERROR, 2);
SAME(SANTOOR_KIND_SENT, 3);
SAME(SANTOOR_KIND_ARRAY, 4);
SAME(sizeof(SantoorStatus), 4);
SAME(sizeof(SantoorKind), 4);
SAME(sizeof(SantoorHandle), 8);
#if UINTPTR_MAX == UINT64_MAX
SAME(sizeof(SantoorValue), 16);
SAME(offsetof(SantoorValue, symbol), 0);
SAME(offsetof(SantoorValue, number), 8);
SAME(sizeof(SantoorReport), 48);
SAME(offsetof(SantoorReport, kind), 0);
SAME(offsetof(SantoorReport, frame), 8);
SAME(offsetof(SantoorReport, text), 16);
SAME(offsetof(SantoorReport, words), 24);
SAME(offsetof(SantoorReport, samples), 32);
SAME(offsetof(SantoorReport, count), 40);
#endif

/* Through pointers of these exact types, so that a changed signature does not compile. */
SantoorStatus (*const new_settings)(uint32_t, uint32_t, uint32_t, SantoorHandle *) = santoor_new_settings;
SantoorStatus (*const add_search_path)(SantoorHandle, const char *) = santoor_add_search_path;
SantoorStatus (*const allow_write)(SantoorHandle, const char *) = santoor_allow_write;
SantoorStatus (*const add_asset)(SantoorHandle, const char *, const uint8_t *, size_t) = santoor_add_asset;
SantoorStatus (*const set_option)(SantoorHandle, const char *, uint32_t) = santoor_set_option;
SantoorStatus (*const open_patch)(SantoorHandle, const char *, SantoorHandle *, SantoorHandle *) = santoor_open;
SantoorStatus (*const close_handle)(SantoorHandle) = santoor_close;
const char *(*const last_error)(void) = santoor_last_error;
SantoorStatus (*const process)(SantoorHandle, const float *, float *, size_t) = santoor_process;
SantoorStatus (*const send_now)(SantoorHandle, const char *, const SantoorValue *, size_t) = santoor_send;
SantoorStatus (*const send_at)(SantoorHandle, uint64_t, const char *, const SantoorValue *, size_t) = santoor_send_at;
SantoorStatus (*const get_frame)(SantoorHandle, uint64_t *) = santoor_frame;
SantoorStatus (*const play_score)(SantoorHandle, const char *) = santoor_play_score;
SantoorStatus (*const reload)(SantoorHandle) = santoor_reload;
SantoorStatus (*const write_array)(SantoorHandle, const char *, size_t, const float *, size_t) = santoor_write_array;
SantoorStatus (*const replace_array)(SantoorHandle, const char *, const float *, size_t) = santoor_replace_array;
SantoorStatus (*const request_array)(SantoorHandle, const char *) = santoor_request_array;
SantoorStatus (*const poll_report)(SantoorHandle, SantoorReport *) = santoor_poll;

#define OK(call) assert((call) == SANTOOR_STATUS_OK)
enum { FRAMES = 64 };

static SantoorHandle settings, engine, controller;

static void add(const char *path, const char *text) {
    OK(add_asset(settings, path, (const uint8_t *)text, strlen(text)));
}

/* Plays until there is a report, which must be of this kind. */
static SantoorReport next(SantoorKind kind) {
    /* A library whose report has grown would write over the guard. */
    struct { SantoorReport report; uint64_t guard; } slot = {.guard = 0x5afe};
    float output[2 * FRAMES];
    for (int block = 0; poll_report(controller, &slot.report) != SANTOOR_STATUS_OK; block++) {
        assert(block < 100);
        OK(process(engine, NULL, output, FRAMES));
    }
    assert(slot.guard == 0x5afe && slot.report.kind == kind);
    return slot.report;
}

static void load(void) {
    OK(new_settings(48000, 1, 2, &settings));
    OK(set_option(settings, "real_time", 0));
    OK(set_option(settings, "max_depth", 100));
    OK(set_option(settings, "max_work", 100000));
    OK(set_option(settings, "max_event_rate", 10000));
    OK(set_option(settings, "max_memory", 256));
    OK(allow_write(settings, "."));
    OK(add_search_path(settings, "library"));
    add("library/voice.wire", "[inlet] -> [print old]");
    add("one.score", "10 /show scored;");
    add("main.wire",
        "[r /show] -> [voice]\n"
        "[r /say] -> [s /said]\n"
        "[r /wrong] -> [+ 1]\n"
        "[adc~ 1] -> [*~ 2] -> [dac~ 2]\n"
        "array steps 4 = 0 2 4 7\n");
    OK(open_patch(settings, "main.wire", &engine, &controller));
}

static void play(void) {
    float input[FRAMES] = {0.125f}, output[2 * FRAMES];
    uint64_t frame;
    SantoorReport report;
    OK(process(engine, input, output, FRAMES));
    assert(output[0] == 0 && output[1] == 0.25f && output[3] == 0);
    OK(get_frame(controller, &frame));
    assert(frame == FRAMES);
    assert(poll_report(controller, &report) == SANTOOR_STATUS_EMPTY);
}

static void talk(void) {
    const SantoorValue words[] = {{"word", 0}, {NULL, 1234567890123.0}};
    OK(send_at(controller, 1000, "/say", words, 2));
    SantoorReport sent = next(SANTOOR_KIND_SENT);
    assert(!strcmp(sent.text, "/said") && sent.frame == 1000 && sent.count == 2);
    assert(!strcmp(sent.words[0].symbol, "word"));
    assert(!sent.words[1].symbol && sent.words[1].number == 1234567890123.0);

    OK(play_score(controller, "one.score"));
    assert(!strcmp(next(SANTOOR_KIND_PRINT).text, "old: scored"));
    OK(send_now(controller, "/wrong", words, 1));
    assert(strstr(next(SANTOOR_KIND_ERROR).text, "main.wire:3: error: "));
    OK(send_now(controller, "/nobody", NULL, 0));
    assert(strstr(next(SANTOOR_KIND_WARNING).text, "/nobody"));
}

static void use_arrays(void) {
    const float values[] = {5, 6};
    OK(write_array(controller, "steps", 1, values, 2));
    OK(request_array(controller, "steps"));
    SantoorReport array = next(SANTOOR_KIND_ARRAY);
    assert(!strcmp(array.text, "steps") && array.count == 4);
    assert(!memcmp(array.samples, (float[]){0, 5, 6, 7}, 4 * sizeof(float)));

    OK(replace_array(controller, "steps", values, 2));
    OK(request_array(controller, "steps"));
    array = next(SANTOOR_KIND_ARRAY);
    assert(array.count == 2 && !memcmp(array.samples, values, sizeof values));
}

static void edit(void) {
    float output[2 * 4096];
    add("library/voice.wire", "[inlet] -> [print new]");
    OK(reload(controller));
    OK(process(engine, NULL, output, 4096));
    OK(send_now(controller, "/show", NULL, 0));
    assert(!strcmp(next(SANTOOR_KIND_PRINT).text, "new: bang"));
}

static void fail_and_close(void) {
    SantoorHandle unused[2];
    assert(open_patch(settings, "missing.wire", &unused[0], &unused[1]) == SANTOOR_STATUS_FAILED);
    assert(strstr(last_error(), "missing.wire"));
    assert(send_now(controller, NULL, NULL, 0) == SANTOOR_STATUS_BAD_ARGUMENT);
    assert(reload(engine) == SANTOOR_STATUS_BAD_HANDLE);
    OK(close_handle(settings));
    OK(close_handle(controller));
    OK(close_handle(engine));
    assert(close_handle(engine) == SANTOOR_STATUS_BAD_HANDLE);
}

int main(void) {
    load();
    play();
    talk();
    use_arrays();
    edit();
    fail_and_close();
    puts("ok");
}
