//! What `--help` adds to clap's own: the commands grouped by job, and examples.

use std::fmt::Write;

use clap::Command;

const GROUPS: &[(&str, &[&str])] = &[
    ("Read photos", &["run", "status", "redo", "relocate"]),
    ("Make a data set", &["review", "export", "audit"]),
    ("Test a model", &["eval", "compare", "calibrate", "model", "nightly", "trend", "schedules"]),
    ("Use the services", &["submit", "cancel", "retry", "delete", "worker", "migrate"]),
    ("Work without photos", &["solve", "reason", "generate"]),
    ("Set up", &["doctor", "completions"]),
];

/// Each begins with its command's name.
const EXAMPLES: &[&str] = &[
    "run photo.jpg",
    "run photos.zip scans/ --out runs/june",
    "status runs/june",
    "redo runs/june --mode joint --out runs/june-joint",
    "review runs/june",
    "review runs/june --sample 300",
    "export runs/june --out labels.csv",
    "export runs/june --format imagefolder --split train=0.9,test=0.1 --out dataset",
    "audit runs/june --labels labels.csv",
    "eval runs/june --labels labels.csv --report report.html",
    "compare runs/old runs/new --labels labels.csv",
    "nightly photos/ --labels labels.csv --candidate bundle/",
    "submit s3://photos/2026/ --name june --wait",
    "worker all",
    "solve puzzles.txt",
    "generate --count 100 --mistakes 1 --out photos",
];

pub(super) fn arranged(command: Command) -> Command {
    let (heading, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut list = String::new();
    for (job, names) in GROUPS {
        let _ = writeln!(list, "{heading}{job}:{heading:#}");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (listed.get_name(), listed.get_about().cloned().unwrap_or_default());
            let _ = writeln!(list, "  {literal}{name:<12}{literal:#}{about}");
        }
        list.push('\n');
    }
    let template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n");
    command.help_template(template + "{options}{after-help}").mut_subcommands(|listed| {
        let own = EXAMPLES.iter().filter(|example| example.split(' ').next() == Some(listed.get_name()));
        let lines: String = own.map(|example| format!("\n  ninefold {example}")).collect();
        if lines.is_empty() { listed } else { listed.after_help(format!("{heading}Examples:{heading:#}{lines}")) }
    })
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_listed_once() {
        let command = Cli::command();
        let mut names: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        names.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, names);
    }

    #[test]
    fn the_examples_are_valid_commands() {
        for example in EXAMPLES {
            let parsed = Cli::try_parse_from(["ninefold"].into_iter().chain(example.split(' ')));
            assert_eq!(parsed.err().map(|error| error.to_string()), None);
        }
    }
}
