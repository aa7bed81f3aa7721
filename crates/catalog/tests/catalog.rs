//! The catalog's stored format, and its use by many sessions at once.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Barrier, Mutex};

use rusqlite::Connection;
use skep_base::{Console, Error, Result};
use skep_catalog::*;
use skep_values::Type;

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Console for Warnings {
    fn print(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn warn(&self, line: &str) {
        self.0.lock().unwrap().push(line.to_owned());
    }

    fn inform(&self, _: &str) {}
}

fn open(home: &Path) -> Catalog {
    Catalog::new(home.to_owned(), Arc::new(Warnings::default()))
}

fn table(name: &str) -> Table {
    Table {
        database: DEFAULT_DATABASE.into(),
        name: name.into(),
        columns: vec![Column::new("a", Type::Int)],
        partition_keys: vec![Column::new("p", Type::String)],
        ..Table::default()
    }
}

fn run_sql(home: &Path, sql: &str) {
    Connection::open(home.join("catalog.db")).unwrap().execute_batch(sql).unwrap();
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

#[test]
fn a_catalog_of_version_1_opens() {
    let home = tempfile::tempdir().unwrap();
    run_sql(home.path(), include_str!("version_1.sql"));
    let catalog = open(home.path());

    let owner = Owner { kind: "USER".into(), name: "etl".into() };
    let shop = Database {
        name: "shop".into(),
        comment: None,
        location: Some("file:/w/shop.db".into()),
        managed_location: Some("file:/m".into()),
        owner: owner.clone(),
        properties: [("a".into(), "b".into())].into(),
        ..Database::default()
    };
    assert_eq!(catalog.database("shop").unwrap(), shop);
    let kinds: Vec<_> = catalog.tables("shop").unwrap().iter().map(|table| table.kind).collect();
    assert_eq!(
        kinds,
        [TableKind::Managed, TableKind::View, TableKind::External, TableKind::MaterializedView]
    );

    let sales = catalog.find_table("shop", "sales").unwrap().unwrap();
    assert_eq!(
        (&sales.owner, sales.created, &*sales.location),
        (&owner, 1700000000, "file:/data/sales")
    );
    assert_eq!(sales.columns[0].comment.as_deref(), Some("the key"));
    assert_eq!(sales.columns[1].ty.to_string(), "map<string,struct<Price:decimal(7,2)>>");
    assert_eq!(sales.partition_keys, [Column::new("day", Type::Date)]);
    assert!(sales.flag(property::EXTERNAL));
    let storage = Storage {
        input_format: "in".into(),
        output_format: "out".into(),
        serde: "serde".into(),
        serde_properties: [("field.delim".into(), "\u{1}".into())].into(),
        buckets: Some(Buckets {
            count: 4,
            columns: strings(&["id"]),
            sorted_by: vec![SortColumn { name: "id".into(), descending: true }],
        }),
        skew: Some(Skew {
            columns: strings(&["id"]),
            values: vec![strings(&["7"])],
            as_directories: false,
        }),
    };
    assert_eq!(sales.storage, storage);
    let kinds: Vec<_> =
        sales.constraints.iter().map(|constraint| constraint.kind.clone()).collect();
    let foreign = ConstraintKind::ForeignKey {
        parent_database: "shop".into(),
        parent_table: "orders".into(),
        parent_columns: strings(&["n"]),
    };
    let default = ConstraintKind::Default { expression: "1L".into() };
    let check = ConstraintKind::Check { expression: "`id` > 0".into() };
    assert_eq!(
        kinds,
        [
            ConstraintKind::PrimaryKey,
            ConstraintKind::Unique,
            ConstraintKind::NotNull,
            foreign,
            default,
            check
        ]
    );
    let ConstraintKind::ForeignKey { parent_database, parent_table, .. } =
        &sales.constraints[3].kind
    else {
        panic!()
    };
    let parent =
        Table { database: parent_database.clone(), name: parent_table.clone(), ..Table::default() };
    assert_eq!(catalog.tables_that_refer_to(&parent).unwrap(), std::slice::from_ref(&sales));

    let totals = View {
        original_text: "select count(*) n from sales".into(),
        text: "select count(*) `n` from `shop`.`sales`".into(),
        database: "shop".into(),
        rewrite_enabled: true,
        sources: strings(&["shop.sales"]),
    };
    assert_eq!(catalog.materialized_views().unwrap()[0].view, Some(totals));

    let partition = Partition {
        values: strings(&["2024-01-31"]),
        location: "file:/data/sales/day=2024-01-31".into(),
        columns: [Column::new("id", Type::Int)].into(),
        storage: Storage { serde: "older".into(), ..Storage::default() }.into(),
        created: 1700000001,
        properties: [("numRows".into(), "3".into())].into(),
    };
    let statistics = ColumnStatistics {
        min: Some("1".into()),
        max: Some("9".into()),
        nulls: Some(0),
        distinct: Some(3),
        average_length: Some(1.5),
        max_length: Some(2),
        trues: Some(4),
        falses: Some(5),
    };
    assert_eq!(
        catalog.column_statistics(&sales, &partition.values, "id").unwrap(),
        Some(statistics)
    );
    assert_eq!(catalog.find_partition(&sales, &partition.values).unwrap(), Some(partition));

    let tax = catalog.find_function("shop", "tax").unwrap().unwrap();
    let kinds: Vec<_> = tax.resources.iter().map(|resource| resource.kind).collect();
    assert_eq!((&*tax.class, &*tax.resources[0].uri), ("a.Tax", "file:/a.jar"));
    assert_eq!(kinds, [ResourceKind::Jar, ResourceKind::File, ResourceKind::Archive]);
    assert!(catalog.create_table(&table("new")).unwrap());
}

#[test]
fn a_newer_format_and_a_foreign_file_are_refused() {
    let home = tempfile::tempdir().unwrap();
    open(home.path()).database_names().unwrap();
    let refusal = || open(home.path()).database_names().unwrap_err().message;
    run_sql(home.path(), "PRAGMA user_version = 2");
    assert!(refusal().contains("format version 2"));
    run_sql(home.path(), "PRAGMA application_id = 0");
    assert!(refusal().contains("not a catalog"));
    std::fs::write(home.path().join("catalog.db"), "text ".repeat(100)).unwrap();
    assert!(refusal().contains("catalog.db"));
}

#[test]
fn racing_sessions_make_one_catalog_and_lose_no_change() {
    const SESSIONS: usize = 8;
    const CHANGES: usize = 20;
    let home = tempfile::tempdir().unwrap();
    let (warnings, start) = (Arc::new(Warnings::default()), Barrier::new(SESSIONS));
    let session = || {
        let catalog = Catalog::new(home.path().join("new"), warnings.clone());
        start.wait();
        let created = catalog.create_table(&table("t")).unwrap();
        let count = |table: &mut Table| {
            table.created += 1;
            Ok(())
        };
        (0..CHANGES).for_each(|_| drop(catalog.change_table(&table("t"), count).unwrap()));
        created
    };
    let creators = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..SESSIONS).map(|_| scope.spawn(session)).collect();
        threads.into_iter().map(|thread| usize::from(thread.join().unwrap())).sum::<usize>()
    });
    assert_eq!(creators, 1);
    assert_eq!(warnings.0.lock().unwrap().len(), 1, "the new catalog is announced once");
    let catalog = open(&home.path().join("new"));
    assert_eq!(catalog.reload(&table("t")).unwrap().created as usize, SESSIONS * CHANGES);
    for file in std::fs::read_dir(home.path().join("new")).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_temporary_table_hides_a_permanent_one_from_its_own_session_alone() {
    let home = tempfile::tempdir().unwrap();
    let (one, other) = (open(home.path()), open(home.path()));
    let temporary = Table { temporary: true, ..table("t") };
    assert!(one.create_table(&table("t")).unwrap() && one.create_table(&temporary).unwrap());
    one.put_partitions(
        &temporary,
        &[Partition::new(&temporary, strings(&["x"]), "file:/x".into())],
    )
    .unwrap();
    assert_eq!(one.find_table("default", "t").unwrap().as_ref(), Some(&temporary));
    assert_eq!(other.find_table("default", "t").unwrap(), Some(table("t")));
    assert_eq!(one.partitions(&table("t")).unwrap(), []);
    one.drop_table(&temporary).unwrap();
    assert_eq!(one.find_table("default", "t").unwrap(), Some(table("t")));
}

#[test]
fn a_failed_transaction_keeps_nothing() {
    let home = tempfile::tempdir().unwrap();
    let catalog = open(home.path());
    let failed = catalog
        .atomically(|| catalog.create_table(&table("t")).and(Err::<(), _>(Error::execution("no"))));
    assert_eq!(failed.unwrap_err().message, "no");
    assert_eq!(catalog.table_names("default").unwrap(), strings(&[]));
}

#[test]
fn partitions_of_any_value_come_back_and_go_with_their_table() {
    let home = tempfile::tempdir().unwrap();
    let (catalog, table) = (open(home.path()), table("t"));
    catalog.create_table(&table).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "a'\"\\\0\n,]é中".chars().collect();
    let mut expected = std::collections::BTreeMap::new();
    for round in 0..300 {
        let value =
            (0..random.usize(1..4)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let mut partition = Partition::new(&table, vec![value], format!("file:/{round}"));
        partition.storage =
            Storage { serde: random.u8(..40).to_string(), ..Storage::default() }.into();
        catalog.put_partitions(&table, std::slice::from_ref(&partition)).unwrap();
        expected.insert(partition.values.clone(), partition);
    }
    assert_eq!(catalog.partitions(&table).unwrap(), expected.into_values().collect::<Vec<_>>());
    catalog.drop_table(&table).unwrap();
    catalog.create_table(&table).unwrap();
    assert_eq!(catalog.partitions(&table).unwrap(), []);
}
