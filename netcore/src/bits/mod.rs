//! Bit streams. Bit `k` of a stream is bit `k % 8` of byte `k / 8`, and every value goes least
//! significant bit first.
//!
//! ```
//! use laglab_netcore::bits::{BitReader, BitWriter};
//!
//! let mut writer = BitWriter::default();
//! writer.write(5, 3);
//! writer.write_bool(true);
//! let mut reader = BitReader::new(writer.finish());
//! assert_eq!(reader.read(3), Ok(5));
//! assert_eq!(reader.read_bool(), Ok(true));
//! ```

mod reader;
pub(crate) mod source;
mod writer;

pub use reader::{BitReader, ReadError};
pub use writer::BitWriter;

/// The low `bits` bits set, for `bits` up to 32.
#[inline]
pub(crate) const fn mask(bits: u32) -> u32 {
    ((1_u64 << bits) - 1) as u32
}

/// The low `bits` bits of `code` as a two's complement number, for `bits` from 1 to 32.
#[inline]
pub(crate) const fn sign_extend(code: u32, bits: u32) -> i32 {
    (code << (32 - bits)) as i32 >> (32 - bits)
}

/// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ..., so that small differences get short codes.
#[inline]
pub(crate) const fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

#[inline]
pub(crate) const fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_first_bit_written_is_the_lowest_of_the_first_byte() {
        let mut writer = BitWriter::default();
        writer.write_bool(true);
        writer.write(0x1ff, 4);
        writer.write(0xabc, 12);
        assert_eq!(writer.len_bits(), 17);
        assert_eq!(writer.finish(), [0x9f, 0x57, 0x01]);
    }

    #[test]
    fn a_long_run_of_zeros_is_not_a_number() {
        let mut reader = BitReader::new(&[0; 16]);
        assert_eq!(reader.read_golomb(0), Err(ReadError::Malformed));
        let mut reader = BitReader::new(&[0; 2]);
        assert_eq!(reader.read_golomb(0), Err(ReadError::Truncated));
    }

    proptest! {
        #[test]
        fn what_is_written_is_read(items in vec((any::<u32>(), 0_u32..=32, 0_u8..3), 0..60)) {
            let mut writer = BitWriter::default();
            for &(value, bits, style) in &items {
                match style {
                    0 => writer.write(value, bits),
                    1 => writer.write_golomb(value, bits),
                    _ => writer.write_bytes(&value.to_le_bytes()[..bits as usize / 8]),
                }
            }
            let len_bits = writer.len_bits();
            let mut reader = BitReader::new(writer.finish());
            for &(value, bits, style) in &items {
                let count = bits as usize / 8;
                match style {
                    0 => prop_assert_eq!(reader.read(bits), Ok(value & mask(bits))),
                    1 => prop_assert_eq!(reader.read_golomb(bits), Ok(value)),
                    _ => prop_assert_eq!(reader.read_bytes(count), Ok(&value.to_le_bytes()[..count])),
                }
            }
            prop_assert_eq!(reader.position(), len_bits);
            prop_assert_eq!(reader.read(8), Err(ReadError::Truncated));
        }

        #[test]
        fn zigzag_is_undone(value: i32) {
            prop_assert_eq!(unzigzag(zigzag(value)), value);
        }
    }
}
