//! Table functions that spread collections and lists of values over rows.

use arrow::array::{
    Array, ArrayBuilder, ArrayRef, AsArray, BinaryViewArray, BinaryViewBuilder, UInt32Array,
    new_null_array,
};
use skep_base::Result;
use skep_kernel::{Generated, Number, Operand, Output, lists};
use skep_values::{Field, Type};

use crate::Call;
use crate::definition::{Function, Generator};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::generator(
        &["explode"],
        "explode(collection)",
        "A row for each element of an array (`col`) or entry of a map (`key`, `value`).",
        explode,
    ),
    Function::generator(
        &["posexplode"],
        "posexplode(a)",
        "A row for each element of an array, with its place from 0 (`pos`, `val`).",
        posexplode,
    ),
    Function::generator(
        &["inline"],
        "inline(a)",
        "A row for each struct of an array, with a column for each field.",
        inline,
    ),
    Function::generator(
        &["stack"],
        "stack(n, a, ...)",
        "The values laid out in `n` rows, filled up with NULLs (`col0`, `col1`, ...).",
        stack,
    ),
    Function::generator(
        &["replicate_rows"],
        "replicate_rows(n, a, ...)",
        "All the arguments, as `n` equal rows.",
        replicate,
    ),
    Function::generator(
        &["get_sql_schema"],
        "get_sql_schema(query)",
        "A row for each column of a query that is given as a constant string (`col_name`, `col_type`).",
        |call| Err(call.refusal("needs the catalog, so the binder must work it out")),
    ),
];

/// Fields named by a prefix and a number from 0.
pub(crate) fn numbered(prefix: &str, types: impl IntoIterator<Item = Type>) -> Vec<Field> {
    types
        .into_iter()
        .enumerate()
        .map(|(number, ty)| Field::new(format!("{prefix}{number}"), ty))
        .collect()
}

/// The elements of all rows, and the row of each.
fn spread(column: &ArrayRef) -> Result<(ArrayRef, UInt32Array)> {
    let arrays = column.as_list::<i32>();
    let offsets = arrays.value_offsets();
    let (first, last) = (offsets[0] as usize, offsets[arrays.len()] as usize);
    let rows = || offsets.windows(2).enumerate().filter(|(row, _)| arrays.is_valid(*row));
    let mut parents = Vec::with_capacity(last - first);
    rows().for_each(|(row, ends)| {
        parents.resize(parents.len() + (ends[1] - ends[0]) as usize, row as u32)
    });
    // A NULL row may still cover elements.
    let elements = if parents.len() == last - first {
        arrays.values().slice(first, last - first)
    } else {
        let places = rows().flat_map(|(_, ends)| ends[0] as u32..ends[1] as u32);
        lists::take(arrays.values(), &UInt32Array::from_iter_values(places))?
    };
    Ok((elements, parents.into()))
}

fn spread_fields(args: &[ArrayRef], _: usize) -> Result<Generated> {
    let (structs, parents) = spread(&args[0])?;
    let columns = (0..structs.as_struct().num_columns()).map(|index| lists::field(&structs, index));
    Ok(Generated { columns: columns.collect::<Result<_>>()?, parents })
}

fn explode(call: &Call) -> Result<Generator> {
    call.exactly(1)?;
    match call.ty(0) {
        Type::Array(element) => Ok(Generator::new(
            call.types(),
            vec![Field::new("col", (**element).clone())],
            |args, _| {
                spread(&args[0])
                    .map(|(elements, parents)| Generated { columns: vec![elements], parents })
            },
        )),
        Type::Map(key, value) => {
            let returns =
                vec![Field::new("key", (**key).clone()), Field::new("value", (**value).clone())];
            Ok(Generator::new(call.types(), returns, spread_fields))
        }
        _ => Err(call.wrong_type(0, "an array or a map")),
    }
}

fn posexplode(call: &Call) -> Result<Generator> {
    call.exactly(1)?;
    let returns = vec![Field::new("pos", Type::Int), Field::new("val", call.element(0)?.clone())];
    Ok(Generator::new(call.types(), returns, |args, _| {
        let (elements, parents) = spread(&args[0])?;
        let places = parents.values().chunk_by(u32::eq).flat_map(|row| 0..row.len() as i32);
        Ok(Generated { columns: vec![i32::column(places.collect(), None), elements], parents })
    }))
}

fn inline(call: &Call) -> Result<Generator> {
    call.exactly(1)?;
    match call.element(0)? {
        Type::Struct(fields) => Ok(Generator::new(call.types(), fields.to_vec(), spread_fields)),
        _ => Err(call.wrong_type(0, "an array of structs")),
    }
}

fn stack(call: &Call) -> Result<Generator> {
    call.arity(2..)?;
    let height = call.constant_int(0)?.filter(|&height| height > 0 && *call.ty(0) == Type::Int);
    let height =
        height.ok_or_else(|| call.refusal("needs a positive int as its number of rows"))? as usize;
    let count = call.args.len() - 1;
    let width = count.div_ceil(height);
    let mut columns = vec![Type::Void; width];
    for place in (0..count).filter(|place| *call.ty(place + 1) != Type::Void) {
        let (column, ty) = (&mut columns[place % width], call.ty(place + 1));
        if *column != Type::Void && column != ty {
            return Err(call
                .wrong_type(place + 1, format!("of type {column}, like the rest of its column")));
        }
        *column = ty.clone();
    }
    let types =
        [Type::Int].into_iter().chain(columns.iter().cycle().take(count).cloned()).collect();
    Ok(Generator::new(types, numbered("col", columns), move |args, rows| {
        lists::check_size(rows * height)?;
        let cells = || (0..rows).flat_map(|row| (0..height).map(move |line| (line, row)));
        let columns = (0..width).map(|column| {
            let mut lines: Vec<_> =
                args[1 + column..].iter().step_by(width).cloned().map(Operand::Column).collect();
            let filled = lines.len();
            lines.push(Operand::Constant(new_null_array(args[1 + column].data_type(), 1)));
            lists::interleave(
                &lines.iter().collect::<Vec<_>>(),
                cells().map(|(line, row)| (line.min(filled), row)),
            )
        });
        let parents = UInt32Array::from_iter_values(cells().map(|(_, row)| row as u32));
        Ok(Generated { columns: columns.collect::<Result<_>>()?, parents })
    }))
}

fn replicate(call: &Call) -> Result<Generator> {
    call.arity(2..)?;
    if *call.ty(0) != Type::BigInt {
        return Err(call.wrong_type(0, "a bigint"));
    }
    Ok(Generator::new(call.types(), numbered("col", call.types()), |args, _| {
        let mut parents = Vec::new();
        for (row, &count) in
            i64::slice(&args[0]).iter().enumerate().filter(|(row, _)| args[0].is_valid(*row))
        {
            let total = parents.len().saturating_add(count.max(0) as usize);
            lists::check_size(total)?;
            parents.resize(total, row as u32);
        }
        let parents = UInt32Array::from(parents);
        let columns = args.iter().map(|arg| lists::take(arg, &parents)).collect::<Result<_>>()?;
        Ok(Generated { columns, parents })
    }))
}

/// The row that `json_tuple` or `parse_url_tuple` is making.
pub(crate) struct TupleRow<'a> {
    names: Vec<&'a BinaryViewArray>,
    row: usize,
    columns: Vec<BinaryViewBuilder>,
    buffer: Vec<u8>,
}

impl TupleRow<'_> {
    /// `push` writes the value for a name into an empty buffer, or gives `false` for NULL.
    pub fn fill(&mut self, mut push: impl FnMut(&[u8], &mut Vec<u8>) -> bool) {
        for (names, column) in self.names.iter().zip(&mut self.columns) {
            self.buffer.clear();
            let is_found =
                names.is_valid(self.row) && push(names.value(self.row), &mut self.buffer);
            column.append_option(is_found.then_some(&self.buffer));
        }
    }
}

/// A table function that makes one row of strings from a text and a name for each column.
pub(crate) fn tuple(
    call: &Call,
    mut fill: impl FnMut(&[u8], &mut TupleRow) + Send + 'static,
) -> Result<Generator> {
    call.arity(2..)?;
    if let Some(place) =
        call.args.iter().position(|arg| !matches!(arg.ty, Type::String | Type::Void))
    {
        return Err(call.wrong_type(place, "of type string"));
    }
    let returns = numbered("c", vec![Type::String; call.args.len() - 1]);
    Ok(Generator::new(call.strings()?, returns, move |args, rows| {
        let names: Vec<_> = args[1..].iter().map(|names| names.as_binary_view()).collect();
        let columns = names.iter().map(|_| BinaryViewBuilder::with_capacity(rows)).collect();
        let mut tuple = TupleRow { names, row: 0, columns, buffer: Vec::new() };
        for text in args[0].as_binary_view() {
            match text {
                Some(text) => fill(text, &mut tuple),
                None => tuple.fill(|_, _| false),
            }
            tuple.row += 1;
        }
        let columns = tuple.columns.iter_mut().map(ArrayBuilder::finish).collect();
        Ok(Generated { columns, parents: UInt32Array::from_iter_values(0..rows as u32) })
    }))
}
