//! The databases and work storage that releases have written still open, whole.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::harness::{assert_keeps, column, files_in, json_lines, releases};
use crate::servers::{BUCKET, Servers, block_on};
use crate::system::System;

#[test]
fn every_released_database_migrates_and_goes_on() {
    for release in releases() {
        let system = System::unprepared(Servers::shared());
        let text = |name: &str| std::fs::read_to_string(release.join(name)).unwrap();
        let moved = |text: String| text.replace("s3://ninefold/", &format!("s3://{BUCKET}/{}/", system.id));
        system.create_database();
        block_on(async {
            let mut connection = PgConnection::connect(&system.servers.database_url(&system.id)).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(moved(text("database.sql")))).execute(&mut connection).await.unwrap();
        });
        files_in(&release.join("bucket")).into_iter().for_each(|(key, bytes)| drop(system.put(&key, bytes)));
        for (name, bytes) in files_in(&release.join("run/model")) {
            system.put(&format!("{}/{name}", text("model-folder").trim()), bytes);
        }

        // What `redo` stored in 0.1.0, for a run that is to outlast the one that it was made from.
        let has_copy = release.ends_with("0.1.0");
        if has_copy {
            system.count(
                "WITH copy AS (
                 INSERT INTO runs (name, format, state, swept, evaluated, spec)
                 SELECT 'copy', format, state, true, true,
                     spec || jsonb_build_object('redo_of', name, 'folder', spec->>'folder' || '-copy')
                 FROM runs WHERE name = 'finished' RETURNING id)
             INSERT INTO records SELECT (jsonb_populate_record(records, jsonb_build_object('run_id', id, 'batch', 0))).*
             FROM copy, records WHERE run_id = 1 RETURNING 1::bigint",
            );
        }

        system.ok("migrate");

        assert_keeps(&system.ok("export finished --identify"), &moved(text("finished.jsonl")));
        assert_eq!(system.count("SELECT labelled::bigint FROM run_quality WHERE run = 'finished'"), 2);
        assert_eq!(system.count("SELECT count(*) FROM nightly_history WHERE verdict = 'pass'"), 1);
        assert_eq!(column(system.json("model list")["models"].as_array().unwrap(), "name"), ["built-in", "first"]);
        assert_eq!(column(system.json("schedules")["schedules"].as_array().unwrap(), "name"), ["weekly"]);
        // The schedule has fallen due, and the run `waiting` has tasks that no worker of its own release took.
        system.count("UPDATE schedules SET next_at = now() - interval '1 day' RETURNING 1::bigint");
        let _worker = system.worker("all");
        system.ok("redo finished --name again --wait");
        let digits = column(&json_lines(&text("run/results.jsonl")), "digits");
        assert_eq!(column(&system.ends("waiting", "finished_with_errors"), "digits"), digits);
        assert_eq!(system.ok("export again --status accepted").lines().count(), 1);
        // The built-in model may be another than the release's, and two labels cannot tell them apart.
        crate::harness::wait_until("the night is judged", || {
            system.count("SELECT count(*) FROM nightly_history WHERE verdict IN ('pass', 'inconclusive')") == 2
        });
        assert_eq!(system.json("export finished --status accepted --format imagefolder --out own")["exported"], 1);
        system.ok("delete finished --with-decisions");
        if has_copy {
            assert_eq!(system.json("export copy --format imagefolder --out set")["exported"], 1);
        }
    }
}
