//! Voice: unreliable timed frames, and a talker that makes them without a microphone.

use super::message::Payload;
use crate::limits::MAX_VOICE_BYTES;
use crate::time::Micros;

const FRAME: Micros = Micros::from_millis(20);
const SPURT_FRAMES: i64 = 75;
const PAUSE_FRAMES: i64 = 25;
/// After a longer gap between polls, the frames missed are skipped.
const MOST_CATCH_UP: Micros = Micros::from_millis(200);

/// A slice of someone's speech.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VoiceFrame {
    /// Who spoke.
    pub talker: u8,
    /// When, on the sender's clock. It travels as 32 bits of whole milliseconds.
    pub spoken_at: Micros,
    /// The coded sound.
    pub data: Payload,
}

impl VoiceFrame {
    /// A frame of at most the first 512 bytes of `data`.
    pub fn new(talker: u8, spoken_at: Micros, data: &[u8]) -> Self {
        let data = data[..data.len().min(MAX_VOICE_BYTES)].into();
        Self {
            talker,
            spoken_at,
            data,
        }
    }
}

/// Makes the traffic of a voice codec: a frame every 20 ms for 1.5 s, then half a second's pause.
#[derive(Clone, Debug)]
pub struct Talker {
    talker: u8,
    frame_bytes: usize,
    next_frame: Option<Micros>,
}

impl Talker {
    /// A talker that sends `bits_per_second` while it speaks.
    pub fn new(talker: u8, bits_per_second: u32) -> Self {
        let frame_bytes = (i64::from(bits_per_second) * FRAME.0 / 8_000_000) as usize;
        Self {
            talker,
            frame_bytes: frame_bytes.clamp(1, MAX_VOICE_BYTES),
            next_frame: None,
        }
    }

    /// The next frame spoken by `now`. Call it until it returns `None`.
    pub fn poll(&mut self, now: Micros) -> Option<VoiceFrame> {
        let next = self.next_frame.get_or_insert(now);
        *next = (*next).max(now - MOST_CATCH_UP);
        while *next <= now {
            let spoken_at = *next;
            *next += FRAME;
            // Talkers take their pauses at different times.
            let frame = spoken_at.0.div_euclid(FRAME.0) + i64::from(self.talker) * PAUSE_FRAMES;
            if frame.rem_euclid(SPURT_FRAMES + PAUSE_FRAMES) < SPURT_FRAMES {
                let sound: [u8; MAX_VOICE_BYTES] =
                    std::array::from_fn(|i| (frame as usize ^ i) as u8);
                return Some(VoiceFrame::new(
                    self.talker,
                    spoken_at,
                    &sound[..self.frame_bytes],
                ));
            }
        }
        None
    }
}
