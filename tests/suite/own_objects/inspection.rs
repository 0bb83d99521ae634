//! `santoor::check` and `santoor::doc`.

use super::classes::{expect, ramp, settings, tally};
use super::descriptions::in_memory;

#[test]
fn check_knows_its_name_its_ports_and_its_messages() {
    let patch = "t = [tally]\n{add x} -> t\n{stpo} -> t\n[ramp~] -> t.size\nt.cuont -> [print]\n[taly]\n[tally -1]";
    let check = |settings| {
        Vec::from_iter(santoor::check("main.wire", &settings).iter().map(|it| it.to_string()))
    };
    expect(
        &check(in_memory([tally(), ramp()], patch)),
        &[
            "write `add <amount: number>`",
            "did you mean `stop`?",
            "takes only messages",
            "count",
            "did you mean `tally`?",
            "it cannot start below 0",
        ],
    );
    expect(&check(in_memory([tally()], "{step 2} -> [tally] -> [print]")), &[]);
    expect(&check(in_memory([tally(), tally()], "[tally]")), &["has that name"]);
}

#[test]
fn doc_gives_its_reference_and_those_of_santoors_objects() {
    let settings = settings([tally(), ramp()]);
    let expected = "[ramp~ SLOPE OFFSET]
Rises for ever.

  argument: SLOPE             A number; 1 if left out.
  argument: OFFSET            A number; optional.
  inlet 0: offset             Signal or number. Is added.
      slope RISE              Sets the rise in a second.
      clear                   Goes back to 0.
      bang                    Sends its format.
  outlet 0: out               Signal. The ramp.
  outlet 1: info              The rate and the block size.
";
    assert_eq!(santoor::doc("ramp~", &settings).unwrap(), expected);
    assert!(santoor::doc("list split", &settings).unwrap().starts_with("[list split COUNT]"));
    let error = santoor::doc("taly", &settings).unwrap_err().to_string();
    assert!(error.contains("did you mean `tally`?"), "{error}");
}
