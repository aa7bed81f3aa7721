//! Rust values as Thrift's, and [`records!`](crate::records), which declares a service's structs.

use std::collections::BTreeMap;
use std::io::Write;

use thrift::Result;
use thrift::protocol::{
    TBinaryOutputProtocol, TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier,
    TOutputProtocol, TType,
};

use crate::invalid;

pub type Input<'a> = dyn TInputProtocol + 'a;
pub type Output = TBinaryOutputProtocol<Vec<u8>>;

/// How deep a value that is only passed on may nest.
const DEEPEST: u8 = 32;

pub trait Wire: Sized {
    const TYPE: TType;
    fn read(input: &mut Input) -> Result<Self>;
    fn write(&self, output: &mut Output) -> Result<()>;
}

/// A member of a struct or an argument of a call. `None` is left out, and one that is absent keeps its default.
pub trait Field {
    fn read_field(&mut self, ty: TType, input: &mut Input) -> Result<()>;
    fn write_field(&self, id: i16, output: &mut Output) -> Result<()>;
}

impl<T: Wire> Field for T {
    fn read_field(&mut self, ty: TType, input: &mut Input) -> Result<()> {
        *self = read_as(ty, input)?;
        Ok(())
    }

    fn write_field(&self, id: i16, output: &mut Output) -> Result<()> {
        begin_field(id, T::TYPE, output)?;
        self.write(output)
    }
}

impl<T: Wire> Field for Option<T> {
    fn read_field(&mut self, ty: TType, input: &mut Input) -> Result<()> {
        *self = Some(read_as(ty, input)?);
        Ok(())
    }

    fn write_field(&self, id: i16, output: &mut Output) -> Result<()> {
        self.as_ref().map_or(Ok(()), |value| value.write_field(id, output))
    }
}

/// Stands for a result of any type that is not wanted.
pub struct Ignored;

impl Wire for Ignored {
    const TYPE: TType = TType::Void;

    fn read(_: &mut Input) -> Result<Self> {
        Ok(Ignored)
    }

    fn write(&self, _: &mut Output) -> Result<()> {
        Ok(())
    }
}

fn read_as<T: Wire>(ty: TType, input: &mut Input) -> Result<T> {
    if T::TYPE == TType::Void {
        return input.skip(ty).and_then(|()| T::read(input));
    }
    // The binary protocol lays out a set as a list, and services have changed one into the other.
    if ty != T::TYPE && (ty, T::TYPE) != (TType::Set, TType::List) {
        return Err(invalid(format!("expected a Thrift {}, found {ty}", T::TYPE)));
    }
    T::read(input)
}

fn begin_field(id: i16, field_type: TType, output: &mut Output) -> Result<()> {
    output.write_field_begin(&TFieldIdentifier { name: None, field_type, id: Some(id) })
}

/// Gives each field of a struct to `read`, which must consume it.
pub fn read_fields(
    input: &mut Input,
    read: &mut dyn FnMut(i16, TType, &mut Input) -> Result<()>,
) -> Result<()> {
    input.read_struct_begin()?;
    loop {
        match input.read_field_begin()? {
            TFieldIdentifier { field_type: TType::Stop, .. } => return input.read_struct_end(),
            field => read(field.id.unwrap_or_default(), field.field_type, input)?,
        }
    }
}

macro_rules! scalars {
    ($($scalar:ty: $ty:ident, $read:ident, $write:ident;)*) => {$(
        impl Wire for $scalar {
            const TYPE: TType = TType::$ty;

            fn read(input: &mut Input) -> Result<Self> {
                input.$read()
            }

            #[inline]
            fn write(&self, output: &mut Output) -> Result<()> {
                output.$write(*self)
            }
        }
    )*};
}

scalars! {
    bool: Bool, read_bool, write_bool;
    i8: I08, read_i8, write_i8;
    i16: I16, read_i16, write_i16;
    i32: I32, read_i32, write_i32;
    i64: I64, read_i64, write_i64;
    f64: Double, read_double, write_double;
}

impl Wire for String {
    const TYPE: TType = TType::String;

    /// As in Java, what is not UTF-8 becomes U+FFFD.
    fn read(input: &mut Input) -> Result<Self> {
        let text = String::from_utf8(input.read_bytes()?);
        Ok(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        output.write_string(self)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binary(pub Vec<u8>);

impl Wire for Binary {
    const TYPE: TType = TType::String;

    fn read(input: &mut Input) -> Result<Self> {
        input.read_bytes().map(Binary)
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        output.write_bytes(&self.0)
    }
}

impl<T: Wire> Wire for Vec<T> {
    const TYPE: TType = TType::List;

    /// It grows as elements arrive, so a false size takes no memory.
    fn read(input: &mut Input) -> Result<Self> {
        let list = input.read_list_begin()?;
        (0..list.size).map(|_| read_as(list.element_type, input)).collect()
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        write_list(T::TYPE, self.len(), output)?;
        self.iter().try_for_each(|element| element.write(output))
    }
}

/// One element of a list of strings.
pub fn write_bytes(bytes: &[u8], output: &mut Output) -> Result<()> {
    output.write_bytes(bytes)
}

/// Begins a list, whose elements the caller writes.
pub fn write_list(element: TType, length: usize, output: &mut Output) -> Result<()> {
    output.write_list_begin(&TListIdentifier::new(element, size(length)?))
}

fn size(length: usize) -> Result<i32> {
    length.try_into().map_err(|_| invalid("a collection is too large to send"))
}

impl<K: Wire + Ord, V: Wire> Wire for BTreeMap<K, V> {
    const TYPE: TType = TType::Map;

    fn read(input: &mut Input) -> Result<Self> {
        let map = input.read_map_begin()?;
        let [key, value] = member_types(&map);
        (0..map.size).map(|_| Ok((read_as(key, input)?, read_as(value, input)?))).collect()
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        output.write_map_begin(&TMapIdentifier::new(K::TYPE, V::TYPE, size(self.len())?))?;
        self.iter().try_for_each(|(key, value)| key.write(output).and(value.write(output)))
    }
}

fn member_types(map: &TMapIdentifier) -> [TType; 2] {
    [map.key_type, map.value_type].map(|ty| ty.unwrap_or(TType::Stop))
}

/// The fields that a record does not declare, encoded. They go back as they came, so that changing an object of a
/// newer service loses nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unknown(Vec<u8>);

impl Unknown {
    pub fn keep(&mut self, id: i16, ty: TType, input: &mut Input) -> Result<()> {
        let mut output = Output::new(std::mem::take(&mut self.0), true);
        begin_field(id, ty, &mut output)?;
        copy(ty, input, &mut output, DEEPEST)?;
        self.0 = output.transport;
        Ok(())
    }

    /// Writes them, and ends the struct.
    pub fn finish(&self, output: &mut Output) -> Result<()> {
        output.transport.write_all(&self.0)?;
        output.write_field_stop()
    }
}

fn copy(ty: TType, input: &mut Input, output: &mut Output, depth: u8) -> Result<()> {
    let depth = depth.checked_sub(1).ok_or_else(|| invalid("a value nests too deep"))?;
    match ty {
        TType::Bool | TType::I08 => i8::read(input)?.write(output),
        TType::I16 => i16::read(input)?.write(output),
        TType::I32 => i32::read(input)?.write(output),
        TType::I64 | TType::Double => i64::read(input)?.write(output),
        TType::String => Binary::read(input)?.write(output),
        TType::Struct => {
            read_fields(input, &mut |id, ty, input| {
                begin_field(id, ty, output)?;
                copy(ty, input, output, depth)
            })?;
            output.write_field_stop()
        }
        TType::List | TType::Set => {
            let list = input.read_list_begin()?;
            output.write_list_begin(&list)?;
            (0..list.size).try_for_each(|_| copy(list.element_type, input, output, depth))
        }
        TType::Map => {
            let map = input.read_map_begin()?;
            output.write_map_begin(&map)?;
            let mut members = (0..map.size).flat_map(|_| member_types(&map));
            members.try_for_each(|ty| copy(ty, input, output, depth))
        }
        _ => Err(invalid(format!("no value has the Thrift type {ty}"))),
    }
}

/// Declares structs as an IDL file does: `Name { 1: field: Type, ... }`. A union is a struct of options.
#[macro_export]
macro_rules! records {
    ($($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $id:literal: $field:ident: $ty:ty),* $(,)? })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$note])* pub $field: $ty,)*
            pub unknown: $crate::Unknown,
        }

        impl $crate::Wire for $name {
            const TYPE: $crate::TType = $crate::TType::Struct;

            fn read(input: &mut $crate::Input) -> $crate::Result<Self> {
                let mut record = Self::default();
                $crate::read_fields(input, &mut |id, ty, input| match id {
                    $($id => $crate::Field::read_field(&mut record.$field, ty, input),)*
                    _ => record.unknown.keep(id, ty, input),
                })?;
                Ok(record)
            }

            fn write(&self, output: &mut $crate::Output) -> $crate::Result<()> {
                $($crate::Field::write_field(&self.$field, $id, output)?;)*
                self.unknown.finish(output)
            }
        }
    )*};
}

#[cfg(test)]
mod tests {
    use thrift::protocol::TBinaryInputProtocol;

    use super::*;

    crate::records! {
        Older { 1: name: String }
        Newer {
            1: name: String,
            2: parts: Vec<Older>,
            3: sizes: BTreeMap<Vec<String>, f64>,
            4: flag: Option<bool>,
        }
    }

    fn encoded(value: &impl Wire) -> Vec<u8> {
        let mut output = Output::new(Vec::new(), true);
        value.write(&mut output).unwrap();
        output.transport
    }

    fn decoded<T: Wire>(bytes: &[u8]) -> Result<T> {
        T::read(&mut TBinaryInputProtocol::with_config(bytes, true, crate::limits(1 << 10)?))
    }

    fn sample() -> Newer {
        Newer {
            name: "é".to_owned(),
            parts: vec![Older::default(); 2],
            sizes: [(vec!["a".to_owned()], -1.5)].into(),
            flag: Some(true),
            ..Newer::default()
        }
    }

    #[test]
    fn a_reader_passes_on_the_fields_that_it_does_not_know() {
        let older: Older = decoded(&encoded(&sample())).unwrap();
        assert_eq!(decoded::<Newer>(&encoded(&older)).unwrap(), sample());
    }

    #[test]
    fn damaged_input_is_refused_or_read_as_a_value_that_can_be_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut bytes = encoded(&sample());
            for _ in 0..random.usize(1..4) {
                let place = random.usize(..bytes.len());
                bytes[place] = if random.bool() { random.u8(..16) } else { random.u8(..) };
            }
            if let Ok(older) = decoded::<Older>(&bytes) {
                assert_eq!(decoded::<Older>(&encoded(&older)).unwrap(), older);
            }
        }
    }

    #[test]
    fn lists_that_nest_without_end_are_refused() {
        let bytes = [&[15, 0, 9][..], &[15, 0, 0, 0, 1].repeat(100_000)].concat();
        assert_eq!(
            crate::explain(&decoded::<Older>(&bytes).unwrap_err()),
            "a value nests too deep"
        );
    }
}
