//! A run's records all follow one version of the rules, whatever versions its workers have.

use ninefold_reason::RULES;

use crate::harness::{column, example, wait_until};
use crate::system::System;

/// Makes the run what the first release would have stored, with records that no rules of today would give.
fn as_first_released(system: &System) {
    system.count(
        "WITH marked AS (UPDATE records SET detail = 'Outdated.')
         UPDATE runs SET format = 1, spec = spec - 'rules' RETURNING 1::bigint",
    );
}

#[test]
fn a_run_of_earlier_rules_is_solved_again_when_it_grows() {
    let system = System::new();
    let _worker = system.worker("all");
    system.ok("generate --handwriting 0 --out in");
    system.ok("submit in --name job --wait");
    system.ok("review job --import in/labels.csv");
    as_first_released(&system);
    system.damaged_bundle("other");
    system.ok("model add other other");
    system.ok("model promote other");
    assert_eq!(system.json("submit in --name job --wait")["rules"], 1);

    system.write("in/new.jpg", example("printed.jpg"));
    let ran = system.run("submit in --name job --append --wait");

    assert!(ran.code == Some(0) && ran.stderr.contains("solved again"), "{}", ran.stderr);
    assert_eq!(system.count("SELECT count(*) FROM records WHERE detail = 'Outdated.'"), 0);
    assert_eq!(system.status("job")["rules"], RULES);
    // The first release's workers claim only tasks of format 1.
    assert_eq!(system.count("SELECT count(*) FROM runs WHERE format > 1"), 1);
    assert_eq!(column(&crate::harness::json_lines(&system.ok("export job")), "status"), ["accepted", "solved"]);
}

#[test]
fn a_solver_leaves_a_run_of_other_rules_alone() {
    let system = System::new();
    system.write("a.jpg", example("printed.jpg"));
    system.ok("submit a.jpg --name job");
    system.count(&format!("UPDATE runs SET spec = spec || '{{\"rules\": {}}}' RETURNING 1::bigint", RULES + 1));

    let _worker = system.workers(&["coordinator --lease 4s", "perception", "solver"]);

    // A task is published again only once its message has been taken and dropped.
    wait_until("the solver has passed it over", || {
        system.count("SELECT count(*) FROM tasks WHERE stage = 'solver' AND publications > 1") == 1
    });
    assert_eq!(system.count("SELECT count(*) FROM records"), 0);
}
