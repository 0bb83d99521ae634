/* Uses libpd's whole interface and prints what it sees, so that two libraries can be compared. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <z_libpd.h>
#include <z_print_util.h>
#include <z_queued.h>

#define SHOW(call) printf("%s = %d\n", #call, (int)(call))

enum { BLOCK = 64, TICKS = 4 };

static void show_atoms(int count, t_atom *atom) {
    for (; count > 0; count--, atom = libpd_next_atom(atom)) {
        if (libpd_is_float(atom)) printf(" %g/%g", libpd_get_float(atom), libpd_get_double(atom));
        if (libpd_is_symbol(atom)) printf(" '%s'", libpd_get_symbol(atom));
    }
    puts("");
}

/* Each library words its own errors and remarks. */
static void on_line(const char *line) {
    if (strstr(line, ": ") && strncmp(line, "error", 5) && strncmp(line, "warning", 7)) printf("line %s\n", line);
}
static void on_bang(const char *name) { printf("bang %s\n", name); }
static void on_float(const char *name, float value) { printf("float %s %g\n", name, value); }
static void on_double(const char *name, double value) { printf("double %s %g\n", name, value); }
static void on_symbol(const char *name, const char *text) { printf("symbol %s '%s'\n", name, text); }
static void on_list(const char *name, int count, t_atom *atoms) {
    printf("list %s", name);
    show_atoms(count, atoms);
}
static void on_message(const char *name, const char *selector, int count, t_atom *atoms) {
    printf("message %s %s", name, selector);
    show_atoms(count, atoms);
}
static void on_three(int channel, int first, int second) { printf("midi %d %d %d\n", channel, first, second); }
static void on_two(int channel, int value) { printf("midi %d %d\n", channel, value); }

static void turn_dsp_on(void) {
    libpd_start_message(1);
    libpd_add_float(1);
    SHOW(libpd_finish_message("pd", "dsp"));
}

static void send_messages(void) {
    t_atom atoms[2];
    libpd_set_double(atoms, 1.5);
    libpd_set_symbol(atoms + 1, "two");
    SHOW(libpd_bang("in"));
    SHOW(libpd_float("in", 0.25f));
    SHOW(libpd_double("in", 1e10));
    SHOW(libpd_symbol("in", "word"));
    SHOW(libpd_list("in", 2, atoms));
    SHOW(libpd_list("in", 1, atoms));
    SHOW(libpd_message("in", "verb", 2, atoms));
    SHOW(libpd_start_message(3));
    libpd_add_symbol("a");
    libpd_add_double(-3);
    SHOW(libpd_finish_list("in"));
    SHOW(libpd_bang("nobody"));
}

static void send_midi(void) {
    SHOW(libpd_noteon(17, 60, 100));
    SHOW(libpd_noteon(0, 128, 0));
    SHOW(libpd_controlchange(3, 74, 12));
    SHOW(libpd_programchange(0, 5));
    SHOW(libpd_pitchbend(0, -8192));
    SHOW(libpd_pitchbend(0, 8192));
    SHOW(libpd_aftertouch(0, 9));
    SHOW(libpd_polyaftertouch(0, 61, 33));
    SHOW(libpd_midibyte(2, 144));
    SHOW(libpd_sysex(0, 240));
    SHOW(libpd_sysrealtime(1, 248));
}

static void use_arrays(void) {
    float floats[] = {-0.5f, 0.125f};
    double doubles[4] = {0.375};
    SHOW(libpd_arraysize("wave"));
    SHOW(libpd_arraysize("nothing"));
    SHOW(libpd_write_array("wave", 1, floats, 2));
    SHOW(libpd_resize_array("wave", 5));
    SHOW(libpd_write_array_double("wave", 4, doubles, 1));
    SHOW(libpd_read_array_double(doubles, "wave", 1, 4));
    SHOW(libpd_read_array(floats, "wave", 0, 1));
    SHOW(libpd_read_array(floats, "nothing", 0, 1));
    printf("%g %g %g %g %g\n", floats[0], doubles[0], doubles[1], doubles[2], doubles[3]);
}

#define PROCESS(type, scale, call)                                                           \
    do {                                                                                     \
        type in[TICKS * BLOCK], out[2 * TICKS * BLOCK] = {0};                                \
        for (int frame = 0; frame < TICKS * BLOCK; frame++) in[frame] = frame * scale / 256; \
        SHOW(call);                                                                          \
        for (int at = 3; at < 2 * TICKS * BLOCK; at += 37) printf(" %.4f", (double)out[at]); \
        puts("");                                                                            \
    } while (0)

static void process(void) {
    PROCESS(float, 1.0f, libpd_process_float(TICKS, in, out));
    PROCESS(double, 1.0, libpd_process_double(TICKS, in, out));
    PROCESS(short, 25600, libpd_process_short(TICKS, in, out));
    PROCESS(float, 1.0f, libpd_process_raw(in, out));
    PROCESS(double, 1.0, libpd_process_raw_double(in, out));
    PROCESS(short, 25600, libpd_process_raw_short(in, out));
}

/* Debian's libpd has one instance only, so others are left to santoor's own tests. */
static void use_queues(const char *folder) {
    SHOW(libpd_num_instances());
    SHOW(libpd_this_instance() == libpd_main_instance());
    libpd_set_instancedata("the data", NULL);
    puts(libpd_get_instancedata());
    libpd_queued_init();
    libpd_set_queued_printhook(libpd_print_concatenator);
    libpd_set_concatenated_printhook(on_line);
    libpd_set_queued_banghook(on_bang);
    libpd_set_queued_doublehook(on_double);
    libpd_set_queued_symbolhook(on_symbol);
    libpd_set_queued_listhook(on_list);
    libpd_set_queued_messagehook(on_message);
    libpd_set_queued_noteonhook(on_three);
    libpd_set_queued_pitchbendhook(on_two);
    void *patch = libpd_openfile("host.pd", folder), *receiver = libpd_bind("out");
    send_messages();
    send_midi();
    libpd_queued_receive_midi_messages();
    libpd_queued_receive_pd_messages();
    libpd_unbind(receiver);
    libpd_queued_release();
    /* The patch stays open, as many hosts leave it. */
    SHOW(patch != NULL);
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : ".";
    SHOW(libpd_init());
    SHOW(libpd_init());
    libpd_set_printhook(libpd_print_concatenator);
    libpd_set_concatenated_printhook(on_line);
    libpd_set_banghook(on_bang);
    libpd_set_floathook(on_float);
    libpd_set_symbolhook(on_symbol);
    libpd_set_listhook(on_list);
    libpd_set_messagehook(on_message);
    libpd_set_noteonhook(on_three);
    libpd_set_controlchangehook(on_three);
    libpd_set_polyaftertouchhook(on_three);
    libpd_set_programchangehook(on_two);
    libpd_set_pitchbendhook(on_two);
    libpd_set_aftertouchhook(on_two);
    libpd_set_midibytehook(on_two);
    SHOW(libpd_blocksize());
    SHOW(libpd_init_audio(1, 2, 48000));
    SHOW(libpd_openfile("missing.pd", folder) == NULL);

    void *receiver = libpd_bind("out"), *patch = libpd_openfile("host.pd", folder);
    SHOW(libpd_getdollarzero(patch));
    SHOW(libpd_exists("in"));
    send_messages();
    SHOW(libpd_float("out", 7));
    send_midi();
    use_arrays();
    process();
    turn_dsp_on();
    libpd_bang("start");
    process();

    void *second = libpd_openfile("host.pd", folder);
    SHOW(libpd_getdollarzero(second));
    libpd_closefile(patch);
    process();
    libpd_closefile(second);
    SHOW(libpd_exists("in"));
    patch = libpd_openfile("host.pd", folder);
    SHOW(libpd_getdollarzero(patch));
    libpd_float("in", 1);
    libpd_unbind(receiver);
    libpd_float("in", 2);
    process();
    libpd_closefile(patch);
    use_queues(folder);
    libpd_set_concatenated_printhook(NULL);
    /* Last, since libpd 0.55 keeps its lock after this refusal. */
    SHOW(libpd_write_array("wave", 3, (float[]){1, 2}, 2));
    return EXIT_SUCCESS;
}
