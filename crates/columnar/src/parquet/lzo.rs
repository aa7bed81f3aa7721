//! Pages in LZO, which the `parquet` crate lacks. It is told that they are not compressed.

use std::io::Read;

use bytes::Bytes;
use parquet::column::page::{CompressedPage, Page, PageMetadata, PageReader};
use parquet::errors::Result;
use skep_formats::Codec;

/// skep writes only first-version pages, which are compressed whole.
pub fn compress(plain: &CompressedPage) -> Result<CompressedPage> {
    let mut page = plain.compressed_page().clone();
    if let Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } = &mut page {
        *buf = Bytes::from(Codec::Lzo.compressed(buf)?);
    }
    Ok(CompressedPage::new(page, plain.uncompressed_size()))
}

pub struct LzoPages<R>(pub R);

impl<R: PageReader> PageReader for LzoPages<R> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.0.get_next_page()? else { return Ok(None) };
        // The levels of a second-version page come before the compressed part.
        let (buf, plain_length) = match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let (plain, compressed) = buf.split_at(plain_length.min(buf.len()));
        let mut bytes = plain.to_vec();
        Codec::Lzo.decompress(compressed)?.read_to_end(&mut bytes)?;
        *buf = bytes.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.0.at_record_boundary()
    }
}

impl<R: PageReader> Iterator for LzoPages<R> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
