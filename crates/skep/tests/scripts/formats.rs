//! `--format`, `EXPLAIN ANALYZE`, and the HTML pages in a browser.

use serde_json::{Value as Json, json};

use crate::sandbox::{Outcome, Sandbox, repository};
use crate::servers::skip;

crate::tests![
    csv_tells_null_from_empty,
    json_lines_are_json,
    a_table_is_aligned_and_gives_no_orders,
    geometries_are_found_in_any_form,
    kml_is_well_formed,
    a_failed_run_leaves_its_document_open,
    pig_has_the_formats_too,
    explain_analyze_counts_rows_and_writes_nothing,
    the_map_works_in_a_browser,
    the_check_report_works_in_a_browser,
];

/// Each part would run, or end the page's data, if it were taken for markup.
const HOSTILE: &str =
    r#"</script><img src=x onerror="document.title=1"><!--<script>&amp; DATA_JSON"#;

fn hive(format: &str, script: &str) -> Outcome {
    Sandbox::new().run(
        &[&["hive", "-S", "-e", script, "--format"], &format.split(' ').collect::<Vec<_>>()[..]]
            .concat(),
    )
}

fn parsed(text: &str) -> Json {
    serde_json::from_str(text).unwrap()
}

fn csv_tells_null_from_empty() {
    let script = r#"set hive.cli.prompt; select 'a,"b"\nc' `x,y`, '' e, null n, unhex('ff00') b"#;
    assert_eq!(hive("csv", script).rows(), "\"x,y\",e,n,b\n\"a,\"\"b\"\"\nc\",\"\",,/wA=\n");
    assert_eq!(hive("csv", "select 1 a where false").rows(), "a\n");
    assert_eq!(hive("csv", "show databases").rows(), "database_name\ndefault\n");
    hive("xml", "select 1").assert_refused("there is no format 'xml'");
}

fn json_lines_are_json() {
    let script = r#"select map(1, array(0.5D, null)) m, named_struct('d', date '2024-01-31') s, double('NaN') n,
        'a"\u0001' t, true b, 9007199254740993 big"#;
    let expected = json!({"m": {"1": [0.5, null]}, "s": {"d": "2024-01-31"}, "n": "NaN", "t": "a\"\u{1}", "b": true, "big": 9007199254740993_i64});
    assert_eq!(parsed(&hive("jsonl", script).rows()), expected);
}

fn a_table_is_aligned_and_gives_no_orders() {
    let table = hive("table", r"select stack(2, 5, '日本', 100, '\u001b[2J\n') as (n, t)").rows();
    let lines = [
        "│   n │ t           │",
        "├─────┼─────────────┤",
        "│   5 │ 日本        │",
        r"│ 100 │ \u{1b}[2J\n │",
    ];
    assert_eq!(table.lines().skip(1).take(4).collect::<Vec<_>>(), lines);
    let long = hive("table", "select posexplode(split(space(2999), ' '))").rows();
    assert_eq!(long.lines().count(), 3004);
}

fn geometries_are_found_in_any_form() {
    let script = "select 'a' name, ST_Point(1.5, 2); select 'POINT (1.5 2)'; select 1.5 lon, 2 lat;
        select ST_AsGeoJson(ST_Point(1.5, 2)); select ST_AsJson(ST_Point(1.5, 2)); select cast(null as binary)";
    let collection = parsed(&hive("geojson", script).rows());
    let features = collection["features"].as_array().unwrap();
    let positions: Vec<_> =
        features.iter().map(|it| it["geometry"]["coordinates"][0].as_f64()).collect();
    assert_eq!(positions, [[Some(1.5); 5].as_slice(), &[None]].concat());
    assert_eq!(features[0]["properties"], json!({"name": "a"}));
    // RFC 7946 has shells run against the clock.
    let square = parsed(&hive("geojson", "select ST_Polygon(0, 0, 0, 1, 1, 1, 1, 0)").rows());
    assert_eq!(
        square["features"][0]["geometry"]["coordinates"],
        json!([[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]])
    );
    assert_eq!(
        parsed(&hive("geojson", "select ST_Point(1, 2) where false").rows())["features"],
        json!([])
    );
    hive("geojson --geometry e,n", "select 1 e, 2 n").rows();
    hive("geojson", "select 1 e, 2 n").assert_refused("--geometry");
    hive("geojson", "select explode(array('POINT (1 2)', 'pont'))")
        .assert_refused("'pont', which is not a geometry");
}

fn kml_is_well_formed() {
    let shape = "MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0), (5 1, 8 4, 8 1, 5 1)), ((20 20, 21 20, 21 21, 20 20)))";
    let kml =
        hive("kml", &format!(r"select '{HOSTILE}\u0001' `<name>`, ST_GeomFromText('{shape}')"))
            .rows();
    let document = roxmltree::Document::parse(&kml).unwrap();
    let all = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
    assert_eq!(all("name").next().unwrap().text().unwrap(), format!("{HOSTILE}\u{fffd}"));
    assert_eq!(["outerBoundaryIs", "innerBoundaryIs"].map(|tag| all(tag).count()), [2, 1]);
    hive("kml", "select ST_SetSRID(ST_Point(1, 2), 3857)").assert_refused("EPSG:3857");
}

fn a_failed_run_leaves_its_document_open() {
    let outcome = hive("geojson", "select ST_Point(1, 2); select * from nowhere");
    assert!(outcome.status == Some(1) && serde_json::from_str::<Json>(&outcome.stdout).is_err());
}

fn pig_has_the_formats_too() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "1\tx\t{(1),(2)}\n\t\t\n");
    let script = "a = load 'rows' as (n:int, s, b:bag{(i:int)}); describe a; dump a;";
    assert_eq!(
        sandbox.run(&["pig", "--format", "csv", "-e", script]).rows(),
        "n,s,b\n1,x,\"{(1),(2)}\"\n,,\n"
    );
    let analyzed = sandbox.run(&["pig", "-e", "a = load 'rows'; explain -analyze a;"]).rows();
    assert!(regex::Regex::new(r"Scan rows +2 ").unwrap().is_match(&analyzed), "{analyzed}");
}

fn explain_analyze_counts_rows_and_writes_nothing() {
    let script = "create table t as select explode(array(1, 1, 2, 3, 3)) a; create table u (a int, n bigint);
        explain analyze insert into u select a, count(*) from t group by a; select count(*) from u;";
    let report = Sandbox::new().hive(script).rows();
    let lines =
        regex::Regex::new(r"(?s)Rows out.*Aggregate +3 .*Scan default.t +5 .*Took .*\n0\n$")
            .unwrap();
    assert!(lines.is_match(&report), "{report}");
}

/// Opens the page with `steps` added as a script, and gives what they return.
fn in_browser(sandbox: &Sandbox, page: &str, steps: &str) -> Json {
    let probe = format!(
        "<script>document.body.dataset.found = encodeURIComponent(JSON.stringify((() => {{ {steps} }})()))</script>"
    );
    sandbox.write("page.html", [page, &probe].concat());
    let mut chromium = sandbox.command("chromium");
    chromium.args(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
            .split(' '),
    );
    chromium.args("--disable-component-update --disable-sync --window-size=1000,700 --user-data-dir=profile --dump-dom".split(' '));
    // Chromium refuses to start as root with its sandbox on.
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let Ok(output) = chromium.arg(sandbox.path("page.html")).output() else {
        skip("there is no chromium")
    };
    let dom = String::from_utf8_lossy(&output.stdout);
    let found = dom.split("data-found=\"").nth(1).and_then(|rest| rest.split('"').next());
    parsed(&percent_encoding::percent_decode_str(found.expect(&dom)).decode_utf8_lossy())
}

fn the_map_works_in_a_browser() {
    let script = format!(
        "select '{HOSTILE}' `<b>`, 9007199254740993 id, ST_Polygon(9, 53, 9, 54, 10, 54, 10, 53)
         union all select 'dot', 2, ST_Point(9, 53) union all select 'nowhere', 3, null"
    );
    let steps = "const pixel = () => { draw(); return [...pen.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data]; };
        const plain = pixel(), scale = view.scale;
        byId('column').value = 'id'; byId('column').dispatchEvent(new Event('change'));
        choose(innerWidth / 2, innerHeight / 2); byId('in').click();
        const zoomed = view.scale / scale;
        for (let step = 0; step < 30; step++) canvas.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft' }));
        return [document.title, document.images.length, byId('count').textContent, plain[3] > 0, zoomed, pixel()[3],
                byId('legend').children.length, [...byId('values').querySelectorAll('th, td')].map(cell => cell.textContent)];";
    let expected = json!([
        "skep map",
        0,
        "Rows: 3, 1 with no geometry",
        true,
        2,
        0,
        2,
        ["<b>", HOSTILE, "id", "9007199254740993"]
    ]);
    assert_eq!(in_browser(&Sandbox::new(), &hive("map", &script).rows(), steps), expected);
}

fn the_check_report_works_in_a_browser() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository().join("examples/nightly-jobs"), "jobs");
    let name = "jobs/<img src=x onerror=alert(1)>.hql";
    sandbox
        .write(name, format!("insert overwrite directory '{HOSTILE}' select * from shop.takings"));
    let page = sandbox.run(&["check", "jobs", "--format", "html"]).stdout;
    let steps = "const titles = () => [...document.querySelectorAll('svg title')].map(title => title.textContent);
        const all = titles();
        document.querySelector('#verdicts .cannot_run').click();
        [...document.querySelectorAll('svg g')].find(box => box.textContent.includes('segments')).dispatchEvent(new Event('click'));
        return [document.title, document.images.length, all.filter(title => title.includes('<')), titles().length < all.length,
                [...document.querySelectorAll('summary')].map(line => line.lastChild.textContent)];";
    let hostile = [format!("{name} (script)"), format!("{HOSTILE} (path)")];
    let expected =
        json!(["skep check", 0, hostile, true, ["jobs/nightly.sh", "jobs/nightly.sh:5"]]);
    assert_eq!(in_browser(&sandbox, &page, steps), expected);
}
