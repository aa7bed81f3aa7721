//! Which column of one side is which of the other, and when two values count as the same.

use skep_base::{Error, Result, did_you_mean};
use skep_hiveql::quote_identifier;
use skep_values::{Field, Type, Value, coerce};

use crate::Request;
use crate::side::Side;

pub struct Column {
    pub name: String,
    pub ty: Type,
    /// The expression that gives it on each side.
    pub reads: [String; 2],
    pub is_key: bool,
    /// Whether values that the engine tells apart may count as the same.
    pub is_loose: bool,
}

pub struct Columns {
    pub shared: Vec<Column>,
    /// The names of those that only one side has.
    pub unmatched: [Vec<String>; 2],
}

impl Columns {
    /// By name; but by position where the sides have as many columns and no name in common.
    pub fn matched(sides: &[Side; 2], request: &Request) -> Result<Self> {
        let [one, two] = [&sides[0].fields, &sides[1].fields];
        let by_name = |field: &Field| two.iter().position(|other| other.name == field.name);
        let is_by_position = !(sides[0].has_names && sides[1].has_names)
            || (one.len() == two.len() && !one.iter().any(|field| by_name(field).is_some()));
        let partner = |at: usize| {
            if is_by_position { (at < two.len()).then_some(at) } else { by_name(&one[at]) }
        };
        let pairs: Vec<(usize, usize)> =
            (0..one.len()).filter_map(|at| Some((at, partner(at)?))).collect();

        let names = || one.iter().chain(two).map(|field| &field.name);
        let name_of = |written: &String| {
            // `$1` needs quotes in a shell, so a bare position will do.
            let spellings = [written.to_lowercase(), format!("${written}")];
            let found = spellings.into_iter().find(|name| names().any(|own| own == name));
            found.ok_or_else(|| {
                Error::semantic(format!(
                    "there is no column {written}{}",
                    did_you_mean(written, names())
                ))
            })
        };
        let keys = request.keys.iter().map(name_of).collect::<Result<Vec<_>>>()?;
        let ignored = request.ignored.iter().map(name_of).collect::<Result<Vec<_>>>()?;

        let mut shared = Vec::new();
        for &(left, right) in &pairs {
            let fields = [&one[left], &two[right]];
            let is_among =
                |names: &[String]| fields.iter().any(|field| names.contains(&field.name));
            if !is_among(&ignored) {
                let is_fraction =
                    sides[0].fractions.contains(&left) || sides[1].fractions.contains(&right);
                let mut column = Column::of(fields)?;
                column.is_key = is_among(&keys);
                column.is_loose = !column.is_key
                    && (column.ty.holds_map()
                        || (request.tolerance > 0.0 && (is_fraction || holds_float(&column.ty))));
                shared.push(column);
            }
        }
        if shared.is_empty() || shared.iter().filter(|column| column.is_key).count() < keys.len() {
            return Err(Error::semantic(
                "the two sides must share the key columns, and at least one column",
            ));
        }
        let rest = |fields: &[Field], taken: Vec<usize>| {
            let left = fields
                .iter()
                .enumerate()
                .filter(|(at, field)| !taken.contains(at) && !ignored.contains(&field.name));
            left.map(|(_, field)| field.name.clone()).collect()
        };
        let (lefts, rights) = pairs.into_iter().unzip();
        Ok(Self { shared, unmatched: [rest(one, lefts), rest(two, rights)] })
    }

    pub fn has_keys(&self) -> bool {
        self.shared.iter().any(|column| column.is_key)
    }

    /// The keys, then the columns that must be equal, and then the numbers that need only be near.
    pub fn order(&self) -> String {
        let mut columns: Vec<_> = self.shared.iter().enumerate().collect();
        columns.sort_by_key(|(_, column)| (!column.is_key, column.is_loose));
        let term = |(at, column): (usize, &Column)| match column.is_loose {
            true if column.ty.is_primitive() => Some(format!("CAST(c{at} AS double)")),
            true => None,
            false => Some(format!("c{at}")),
        };
        columns
            .into_iter()
            .filter_map(term)
            .chain(["surplus".to_owned()])
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Column {
    fn of(fields: [&Field; 2]) -> Result<Self> {
        let [one, two] = fields.map(|field| &field.ty);
        let ty = match coerce::common(one, two) {
            _ if one == two => one.clone(),
            // A double has too few digits for these.
            Some(Type::Float | Type::Double) if !holds_float(one) && !holds_float(two) => {
                Type::String
            }
            Some(common)
                if !(one.is_primitive() && two.is_primitive())
                    || (one.is_numeric() && two.is_numeric()) =>
            {
                common
            }
            _ if one.is_primitive() && two.is_primitive() => Type::String,
            _ => {
                let name = &fields[0].name;
                return Err(Error::semantic(format!(
                    "{name} is {one} on one side and {two} on the other; --ignore leaves it out"
                )));
            }
        };
        let reads = fields.map(|field| match field.ty == ty || !ty.is_primitive() {
            true => quote_identifier(&field.name),
            false => format!("CAST({} AS {ty})", quote_identifier(&field.name)),
        });
        Ok(Self { name: fields[0].name.clone(), ty, reads, is_key: false, is_loose: false })
    }

    pub fn agrees(&self, one: &Value, two: &Value, tolerance: f64) -> bool {
        let tolerance = if self.is_loose { tolerance } else { 0.0 };
        let number =
            |value: &Value| str::from_utf8(value.as_bytes()?).ok()?.parse().ok().map(Value::Double);
        match self.is_loose.then(|| number(one).zip(number(two))).flatten() {
            Some((one, two)) => are_alike(&one, &two, tolerance),
            None => are_alike(one, two, tolerance),
        }
    }
}

fn holds_float(ty: &Type) -> bool {
    match ty {
        Type::Array(item) | Type::Map(_, item) => holds_float(item),
        Type::Struct(fields) => fields.iter().any(|field| holds_float(&field.ty)),
        Type::Union(members) => members.iter().any(holds_float),
        _ => matches!(ty, Type::Float | Type::Double),
    }
}

/// The entries of a map may be in any order.
fn are_alike(one: &Value, two: &Value, tolerance: f64) -> bool {
    let are_near = |one: f64, two: f64| {
        one == two
            || (one.is_nan() && two.is_nan())
            || ((one - two).is_finite()
                && (one - two).abs() <= tolerance * one.abs().max(two.abs()).max(1.0))
    };
    match (one, two) {
        (&Value::Double(one), &Value::Double(two)) => are_near(one, two),
        (&Value::Float(one), &Value::Float(two)) => are_near(one.into(), two.into()),
        (Value::Array(one), Value::Array(two)) | (Value::Struct(one), Value::Struct(two)) => {
            one.len() == two.len()
                && one.iter().zip(two).all(|(one, two)| are_alike(one, two, tolerance))
        }
        (Value::Map(one), Value::Map(two)) => {
            let is_in_two = |(key, value): &(Value, Value)| {
                two.iter().any(|(other, its)| {
                    are_alike(key, other, 0.0) && are_alike(value, its, tolerance)
                })
            };
            one.len() == two.len() && one.iter().all(is_in_two)
        }
        (Value::Union(tag, one), Value::Union(other, two)) => {
            tag == other && are_alike(one, two, tolerance)
        }
        _ => one == two,
    }
}
