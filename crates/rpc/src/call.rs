//! The messages of a call, for both of its sides.

use std::io::{Read, Take};

use thrift::protocol::{
    TBinaryInputProtocol, TInputProtocol, TMessageIdentifier, TMessageType, TOutputProtocol, TType,
};
use thrift::{ApplicationError, ApplicationErrorKind, Error, Result, TConfiguration};

use crate::{Field, Output, Wire, invalid, read_fields};

/// An element may take a byte in a message and many in memory, so lists have a limit of their own.
const BYTES_FOR_EACH_ELEMENT: usize = 64;

/// For messages of at most `bytes`. A size beyond that is refused before anything is allocated.
pub fn limits(bytes: usize) -> Result<TConfiguration> {
    TConfiguration::builder()
        .max_frame_size(Some(bytes))
        .max_message_size(Some(bytes))
        .max_string_size(Some(bytes))
        .max_container_size(Some(bytes / BYTES_FOR_EACH_ELEMENT))
        .build()
}

fn reader(
    source: &mut dyn Read,
    bytes: usize,
) -> Result<TBinaryInputProtocol<Take<&mut dyn Read>>> {
    Ok(TBinaryInputProtocol::with_config(Read::take(source, bytes as u64), true, limits(bytes)?))
}

fn encode(header: &TMessageIdentifier, first: i16, fields: &[&dyn Field]) -> Result<Vec<u8>> {
    let mut output = Output::new(Vec::new(), true);
    output.write_message_begin(header)?;
    (first..).zip(fields).try_for_each(|(id, field)| field.write_field(id, &mut output))?;
    output.write_field_stop()?;
    Ok(output.transport)
}

/// The arguments are numbered from 1. A link carries one call at a time, so calls need no numbers.
pub fn encode_call(method: &str, arguments: &[&dyn Field]) -> Result<Vec<u8>> {
    encode(&TMessageIdentifier::new(method, TMessageType::Call, 0), 1, arguments)
}

/// An exception that a call declares.
#[derive(Debug)]
pub struct Thrown {
    /// Its number in the call's `throws`.
    pub id: i16,
    pub message: String,
}

/// `None` where the call returns nothing.
pub type Reply<T> = std::result::Result<Option<T>, Thrown>;

crate::records! {
    Exception { 1: message: String }
}

pub fn decode_reply<T: Wire>(source: &mut dyn Read, most_bytes: usize) -> Result<Reply<T>> {
    let mut input = reader(source, most_bytes)?;
    if input.read_message_begin()?.message_type == TMessageType::Exception {
        return Err(Error::Application(Error::read_application_error_from_in_protocol(
            &mut input,
        )?));
    }
    let (mut value, mut thrown) = (None::<T>, None);
    read_fields(&mut input, &mut |id, ty, input| {
        if id == 0 {
            return value.read_field(ty, input);
        }
        let mut exception = Exception::default();
        exception.read_field(ty, input)?;
        thrown = Some(Thrown { id, message: exception.message });
        Ok(())
    })?;
    Ok(thrown.map_or(Ok(value), Err))
}

/// A call whose name has been read.
pub struct Request<'a> {
    header: TMessageIdentifier,
    input: TBinaryInputProtocol<Take<&'a mut dyn Read>>,
}

impl<'a> Request<'a> {
    pub fn read(source: &'a mut dyn Read, most_bytes: usize) -> Result<Self> {
        let mut input = reader(source, most_bytes)?;
        let header = input.read_message_begin()?;
        if header.message_type != TMessageType::Call {
            return Err(invalid("expected a Thrift call"));
        }
        Ok(Self { header, input })
    }

    pub fn method(&self) -> &str {
        &self.header.name
    }

    /// Reads the call's one argument, and gives the message with what `work` makes of it.
    pub fn answer<A: Wire + Default, R: Wire>(
        mut self,
        work: impl FnOnce(A) -> R,
    ) -> Result<Vec<u8>> {
        let mut argument = A::default();
        read_fields(&mut self.input, &mut |id, ty, input| match id {
            1 => argument.read_field(ty, input),
            _ => input.skip(ty),
        })?;
        self.header.message_type = TMessageType::Reply;
        encode(&self.header, 0, &[&work(argument)])
    }

    /// The message that says that the service has no such call.
    pub fn decline(mut self, reason: String) -> Result<Vec<u8>> {
        self.input.skip(TType::Struct)?;
        let mut output = Output::new(Vec::new(), true);
        self.header.message_type = TMessageType::Exception;
        output.write_message_begin(&self.header)?;
        let error = ApplicationError::new(ApplicationErrorKind::UnknownMethod, reason);
        Error::write_application_error_to_out_protocol(&error, &mut output)?;
        Ok(output.transport)
    }
}
