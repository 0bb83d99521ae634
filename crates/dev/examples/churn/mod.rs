//! What the soaks add to a patch: a voice that is made anew ten times a second, and 1,000 new symbols a second.

pub const PATCH: &str = "
sub soak_made
end
[loadbang] -> [metro 100] -> {; pd-soak_made clear; pd-soak_made obj 0 0 soak-voice; pd-soak_made loadbang}
[loadbang] -> [metro 1] -> soak_count = [f] -> [+ 1] -> [mod 1000000] -> soak_count.1
soak_count -> soak_words = [pack f f] -> {symbol id$1-$2} -> [symbol]
soak_count -> [select 0] -> soak_rounds = [f] -> [+ 1] -> soak_rounds.1
soak_rounds -> soak_words.1
";

pub const VOICE_FILE: &str = "soak-voice.wire";
pub const VOICE: &str = "
array $0-table 1000
[text define $0-text]
[loadbang] -> [array get $0-table] -> [list store].1
[r $0-pitch] -> [osc~ 100] -> [delwrite~ $0-line 100]
[delread~ $0-line 50] -> [echo~] -> [env~]
[readsf~]
[writesf~]
";
