//! Builds the decoder of a type from those of its parts.

use skep_base::Result;
use skep_values::{Type, Zone};

use super::Delimited;
use super::nested::{ArrayDecoder, Level, MapDecoder, StructDecoder, UnionDecoder};
use crate::primitive::{self, Spelling};
use crate::text::FieldDecoder;

/// `level` is the position of the separator between the type's items.
pub fn decoder(options: &Delimited, ty: &Type, level: usize) -> Result<Box<dyn FieldDecoder>> {
    let child = |ty: &Type| decoder(options, ty, level + 1);
    Ok(match ty {
        Type::Array(item) => {
            Box::new(ArrayDecoder { level: Level::new(options, level)?, item: child(item)? })
        }
        Type::Map(key, value) => Box::new(MapDecoder {
            entries: Level::new(options, level)?,
            pairs: Level::new(options, level + 1)?,
            key: decoder(options, key, level + 2)?,
            value: decoder(options, value, level + 2)?,
        }),
        Type::Struct(fields) => Box::new(StructDecoder {
            level: Level::new(options, level)?,
            last_takes_rest: options.last_column_takes_rest,
            fields: fields.iter().map(|field| child(&field.ty)).collect::<Result<_>>()?,
        }),
        Type::Union(members) => Box::new(UnionDecoder {
            level: Level::new(options, level)?,
            members: members.iter().map(child).collect::<Result<_>>()?,
        }),
        _ => {
            let spelling = Spelling {
                null: Some(options.null.clone()),
                escape: options.escape,
                whole_integers: false,
                extended_booleans: options.extended_booleans,
                decodes_base64: options.decodes_base64,
                timestamp_formats: options.timestamp_formats.clone(),
                zone: Zone::named(&options.time_zone)?,
                version: options.version,
            };
            primitive::decoder(ty, &spelling)?
        }
    })
}
