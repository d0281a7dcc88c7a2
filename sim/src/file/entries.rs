//! Unpacks a zip, or as much of one as is there, within limits.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::read::{ZipFile, read_zipfile_from_stream};

use super::{MAGIC, OpenError};

const MAX_ENTRY_BYTES: u64 = 64 << 20;
const MAX_TOTAL_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 500_000;

/// The entries whose checksums were right.
#[derive(Default)]
pub(super) struct Entries {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The first thing that was wrong.
    pub fault: Option<String>,
    unpacked: Tally,
}

#[derive(Default)]
struct Tally {
    entries: usize,
    bytes: u64,
}

impl Tally {
    fn add(&mut self, bytes: u64) -> Result<(), OpenError> {
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(bytes);
        let limit = if bytes > MAX_ENTRY_BYTES {
            format!("{} MiB an entry", MAX_ENTRY_BYTES >> 20)
        } else if self.bytes > MAX_TOTAL_BYTES {
            format!("{} GiB", MAX_TOTAL_BYTES >> 30)
        } else if self.entries > MAX_ENTRIES {
            format!("{MAX_ENTRIES} entries")
        } else {
            return Ok(());
        };
        Err(OpenError::TooLarge(limit))
    }
}

impl Entries {
    pub fn read(mut input: impl Read + Seek) -> Result<Self, OpenError> {
        let mut start = Vec::new();
        input
            .by_ref()
            .take(MAGIC.len() as u64)
            .read_to_end(&mut start)?;
        if start != MAGIC {
            return Err(OpenError::NotASession);
        }
        let mut entries = Self::default();
        if let Ok(archive) = ZipArchive::new(&mut input) {
            entries.read_indexed(archive)?;
        } else {
            input.rewind()?;
            entries.read_in_order(input)?;
        }
        Ok(entries)
    }

    fn read_indexed(&mut self, mut archive: ZipArchive<impl Read + Seek>) -> Result<(), OpenError> {
        let mut declared = Tally::default();
        for index in 0..archive.len() {
            declared.add(archive.by_index_raw(index).map_or(0, |entry| entry.size()))?;
        }
        for index in 0..archive.len() {
            match archive.by_index(index) {
                Ok(entry) => _ = self.unpack(entry)?,
                Err(error) => _ = self.fault.get_or_insert(error.to_string()),
            }
        }
        Ok(())
    }

    /// For a zip without the index that belongs at its end.
    fn read_in_order(&mut self, mut input: impl Read) -> Result<(), OpenError> {
        self.fault = Some("it is cut short".to_owned());
        while let Ok(Some(entry)) = read_zipfile_from_stream(&mut input) {
            if !self.unpack(entry)? {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the entry was whole.
    fn unpack(&mut self, entry: ZipFile<'_, impl Read>) -> Result<bool, OpenError> {
        let (name, size) = (entry.name().to_owned(), entry.size());
        self.unpacked.add(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        // One byte more shows an entry that understates its size, and lets the checksum be checked.
        let read = entry.take(size + 1).read_to_end(&mut bytes);
        let whole = read.is_ok_and(|len| len as u64 == size);
        if whole {
            self.files.insert(name, bytes);
        } else {
            self.fault
                .get_or_insert(format!("{name:?} fails its checksum"));
        }
        Ok(whole)
    }
}
