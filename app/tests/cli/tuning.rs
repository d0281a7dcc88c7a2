//! `trace`, `sweep` and `tune`.

use serde_json::json;

use crate::lab::Lab;

const GRID: &str = "sweep jump --set client.mode=interpolate --seconds 4 --seeds 2 \
                    --vary link.loss_pct=0..20:10 --vary client.interp_ms=60,120";
const DELAYS: &str = "tune jump --set client.mode=interpolate --seconds 20 --seeds 2 \
                      --vary client.interp_ms=25..175:50 --minimize client.interp_ms";

/// Forty probes 200 ms apart, whose round trips alternate between 40 and 160 ms.
fn ping_log() -> String {
    let reply = |probe: u32| {
        let rtt = 40 + probe % 2 * 120;
        // Ping stamps a line when the reply comes.
        let at = 1_700_000_000.0 + f64::from(probe * 200 + rtt) / 1e3;
        format!("[{at:.6}] 64 bytes from 192.0.2.1: icmp_seq={probe} ttl=57 time={rtt} ms\n")
    };
    (1..=40).map(reply).collect()
}

#[test]
fn a_ping_log_leads_to_sources_settings() {
    let lab = Lab::new();
    lab.write("ping.txt", ping_log());
    let summary = lab.json("trace ping.txt");
    assert_eq!(
        (&summary["sent"], &summary["interval_ms"]),
        (&json!(40), &json!(200.0))
    );
    assert_eq!(summary["rtt_ms"]["mean"], 100.0);
    assert!(lab.ok("trace ping.txt").contains("half of each round trip"));

    // Snapshots are 50 ms apart, and come up to 30 ms later than usual.
    let tune = format!("{DELAYS} --set link.trace=ping.txt --require stalls_per_min<1");
    let result = lab.json(&tune);
    assert_eq!(result["best"]["settings"], json!({"client.interp_ms": 125}));
    assert_eq!(result["best"]["figures"]["stalls_per_min"], 0.0);
    assert_eq!(result["rows"][1]["deviations"]["wire_rtt_ms"]["max"], 0.0);
    assert!(
        lab.ok(&format!("{tune} --engine source"))
            .contains("\ncl_interp 0.125\n")
    );
}

#[test]
fn a_log_that_needs_help_says_what_kind() {
    let lab = Lab::new();
    lab.write("two.csv", "time_s,near,far\n0,20,300\n1,24,\n2,18,290\n");
    lab.refuses("trace two.csv", "(time_s, near, far) is known to hold");
    assert_eq!(
        lab.json("trace two.csv --column far")["rtt_ms"]["min"],
        290.0
    );
    assert!(
        lab.ok("trace two.csv --column far")
            .contains("empty cells, 1 in all")
    );
    let run = "run jump --seconds 3 --set link.trace=two.csv";
    lab.refuses(run, "link.trace_column");
    lab.ok(&format!("{run} --set link.trace_column=near"));

    lab.write("silent.csv", "time_s,rtt_ms\n0,-1\n1,-1\n");
    assert_eq!(lab.json("trace silent.csv")["loss_pct"], 100.0);
    lab.refuses("run jump --set link.trace=silent.csv", "no replies");
}

#[test]
fn an_unmet_requirement_gives_status_1_and_the_nearest_miss() {
    let line = format!("{DELAYS} --set link.loss_pct=40 --require stalls_per_min<1 --json");
    let ran = Lab::new().run(&line);
    let result: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &result["best"]), (Some(1), &json!(null)));
    assert_eq!(result["nearest"]["settings"]["client.interp_ms"], 175);
    assert!(ran.stderr.contains("Nearest miss"), "{}", ran.stderr);
}

#[test]
fn neither_threads_nor_shards_change_a_sweep() {
    let lab = Lab::new();
    let lines = |threads: &str, options: &str| {
        let mut command = lab.command(&format!("{GRID} {options} --csv out.csv"));
        assert!(
            command
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        let text = String::from_utf8(lab.read("out.csv")).unwrap();
        text.lines().map(String::from).collect::<Vec<_>>()
    };
    let whole = lines("1", "");
    assert_eq!((whole.len(), &whole), (7, &lines("5", "")));
    for shards in [1..=4, 0..=3] {
        let rows = |shard| lines("2", &format!("--shard {shard}/4")).split_off(1);
        let mut joined: Vec<_> = shards.flat_map(rows).collect();
        joined.sort();
        assert_eq!(joined, whole[1..]);
    }
}

#[test]
fn a_sweep_warns_of_a_setting_that_does_nothing() {
    let lab = Lab::new();
    let warnings = |sets: &str| {
        let line =
            format!("sweep jump --seconds 2 --seeds 1 --vary client.interp_ms=50,100 {sets}");
        lab.run(&line).stderr
    };
    assert!(warnings("").contains("client.interp_ms has no effect"));
    assert!(
        warnings("--set client.mode=interpolate --set client.preset=mirror")
            .contains("adaptive_interp")
    );
    assert_eq!(warnings("--vary client.mode=raw,interpolate"), "");
}

#[test]
fn results_replace_no_input_and_names_stay_text() {
    let lab = Lab::new();
    lab.write("mine.ron", "(scene: jump)");
    lab.write("log.csv", "rtt\n40\n");
    lab.write("=a.csv", "rtt\n50\n");
    let sweep = "sweep mine.ron --seconds 2 --seeds 1 --vary link.trace==a.csv,log.csv";
    for input in ["mine.ron", "./log.csv", "=a.csv"] {
        lab.refuses(&format!("{sweep} --csv {input}"), "is the input");
    }
    lab.refuses(
        "run jump --set link.trace=log.csv --csv log.csv",
        "is the input",
    );
    assert_eq!(lab.read("log.csv"), b"rtt\n40\n");
    lab.ok(&format!("{sweep} --csv out.csv"));
    assert!(
        String::from_utf8(lab.read("out.csv"))
            .unwrap()
            .contains("\n1,'=a.csv,")
    );
}

#[test]
fn a_grid_past_a_limit_is_refused() {
    let lab = Lab::new();
    lab.refuses(
        "sweep jump --vary link.delay_ms=0..1000:0.01",
        "more than 10000 values",
    );
    lab.refuses(
        "sweep jump --vary link.delay_ms=0..1000:1 --seeds 100",
        "100000 runs",
    );
    lab.refuses(
        "sweep jump --vary link.delay_ms=1 --shard 5/4",
        "I at most N",
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_finished_rows() {
    let lab = Lab::new();
    let line = "sweep jump --seconds 5 --seeds 1 --vary link.delay_ms=0..999:0.1 --csv out.csv";
    let mut sweep = crate::process::Process::on_terminal(&lab, line);
    while sweep.wait_for("/9991").contains(" 0/9991") {}
    let ran = sweep.interrupt();
    assert_eq!(ran.status, Some(130));
    let table = lab.read("out.csv");
    let rows = csv::Reader::from_reader(&table[..]).records().count();
    let kept = format!("The {rows} of 9991 rows");
    assert!(rows > 0 && ran.stderr.contains(&kept), "{}", ran.stderr);
}

#[test]
fn a_delay_that_adapts_is_not_recommended() {
    Lab::new().refuses(
        "tune jump --set client.preset=unity --vary client.interp_ms=25,75 --minimize client.interp_ms",
        "client.adaptive_interp=false",
    );
}

#[test]
fn a_clients_own_value_does_not_hide_the_one_that_is_tuned() {
    let lab = Lab::new();
    let delays = DELAYS.replace("--seconds 20", "--seconds 4");
    let answer = |more: &str| {
        let mut tuned = lab.json(&format!(
            "{delays} --engine source --require stalls_per_min<1 {more}"
        ));
        let notes = tuned.as_object_mut().unwrap().remove("notes");
        (tuned, notes.unwrap().to_string())
    };
    let (plain, _) = answer("");
    assert!(plain.to_string().contains("cl_interp 0.075"), "{plain}");
    for own in ["client.interp_ms=400", "client.preset=source"] {
        let (tuned, notes) = answer(&format!("--set clients.1.{own}"));
        assert!(tuned.to_string().contains("cl_interp 0.075"), "{tuned}");
        assert!(notes.contains("is left out"), "{notes}");
    }
    let second = "tune jump --set client.mode=interpolate --set clients=2 --seconds 2 --seeds 1 \
                  --vary clients.2.client.interp_ms=175,200 --minimize clients.2.client.interp_ms";
    assert!(
        lab.ok(&format!("{second} --engine source"))
            .contains("cl_interp 0.175")
    );
}

#[test]
fn a_links_own_value_stays_in_a_sweep_unless_nothing_would_vary() {
    let lab = Lab::new();
    let sweep = "sweep jump --seconds 2 --seeds 1 --vary link.delay_ms=10,20 \
                 --set clients.1.link.delay_ms=100";
    let rtt_ms =
        |swept: &serde_json::Value| swept["rows"][1]["figures"]["wire_rtt_ms"]["mean"].clone();
    assert_eq!(rtt_ms(&lab.json(sweep)), json!(40.0));
    let shared = lab.json(&format!("{sweep} --set clients=2"));
    assert_eq!(rtt_ms(&shared), json!(200.0));
    assert!(shared["notes"].to_string().contains("stays 100"));

    lab.write("own.ron", r#"{"clients.1.link.delay_ms": 100}"#);
    let ran = lab.run("run own.ron --seconds 1 --set link.delay_ms=10");
    assert!(
        ran.stderr.contains("clients.1.link.delay_ms=default"),
        "{}",
        ran.stderr
    );
}
