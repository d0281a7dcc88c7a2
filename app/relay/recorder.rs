//! Measures what has passed through a relay, and records it if asked. The relay only queues each
//! packet, and this work is done in the caller's thread, so that it never delays one.

use std::collections::VecDeque;

use laglab_netcore::time::Micros;
use laglab_sim::evidence::frame::Frame;
use laglab_sim::evidence::recording::Recording;
use laglab_sim::ingest::capture::{
    FlowReport, MAX_RECORDED_FLOWS, PacketFrames, SeenPacket, TrafficMeter,
};
use laglab_sim::words::note::Note;

use crate::platform::wall_clock;

const MAX_QUEUED_BYTES: usize = 128 << 20;
const WHERE_SEEN: &str = "The relay sees the real network only as far as its own socket. Times after the link are when the link was due to let each packet go.";

/// How much is kept of the packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Each flow's figures, in bounded memory.
    Figures,
    /// A recording too.
    Packets,
}

/// The packets that the recorder has yet to take.
#[derive(Default)]
pub(super) struct PacketQueue {
    packets: VecDeque<SeenPacket>,
    bytes: usize,
    /// Those that there was no room for, or whose flow has no number.
    pub missed: u64,
}

impl PacketQueue {
    /// `None` stands for a packet whose flow has no number.
    pub fn push(&mut self, packet: Option<SeenPacket>) {
        let Some(packet) = packet else {
            return self.missed += 1;
        };
        let bytes = self.bytes + weight(&packet);
        if bytes > MAX_QUEUED_BYTES {
            self.missed += 1;
        } else {
            self.bytes = bytes;
            self.packets.push_back(packet);
        }
    }

    /// The oldest packets, and whether they were all that there were.
    pub fn take(&mut self, most: usize) -> (Vec<SeenPacket>, bool) {
        let taken: Vec<_> = self.packets.drain(..most.min(self.packets.len())).collect();
        self.bytes -= taken.iter().map(weight).sum::<usize>();
        (taken, self.packets.is_empty())
    }
}

fn weight(packet: &SeenPacket) -> usize {
    size_of::<SeenPacket>() + packet.payload.len()
}

pub(super) struct Recorder {
    frames: PacketFrames,
    meter: TrafficMeter,
    /// It gets frames only with [`Keep::Packets`].
    pub recording: Recording,
    pub keep: Keep,
    is_full: bool,
    missed: u64,
}

impl Recorder {
    /// For a relay that starts now.
    pub(super) fn new(keep: Keep) -> Self {
        Self {
            frames: PacketFrames::default(),
            meter: TrafficMeter::default(),
            recording: PacketFrames::empty_recording(
                "relay",
                wall_clock(),
                vec![Note::assumption(WHERE_SEEN)],
            ),
            keep,
            is_full: false,
            missed: 0,
        }
    }

    pub(super) fn absorb(&mut self, packets: Vec<SeenPacket>, missed: u64) {
        self.missed += missed;
        for packet in packets {
            self.close_frames_before(packet.at);
            self.missed += u64::from(self.frames.push(packet).is_err());
        }
    }

    /// Closes the last frame, once the relay has stopped.
    pub(super) fn finish(&mut self) {
        let frame = self.frames.take_frame();
        self.add(frame);
        let warnings = self.warnings();
        self.recording.contents_mut().add_notes(warnings);
    }

    pub(super) fn close_frames_before(&mut self, time: Micros) {
        while let Some(frame) = self.frames.frame_before(time) {
            self.add(frame);
        }
    }

    fn add(&mut self, frame: Frame) {
        self.meter.push(&frame);
        if self.keep == Keep::Packets && !self.is_full {
            self.is_full = self.recording.push(frame).is_err();
        }
    }

    /// In the order that the flows were opened.
    pub(super) fn report(&self) -> Vec<FlowReport> {
        self.meter.report()
    }

    /// What the figures or the recording lack.
    pub(super) fn warnings(&self) -> Vec<Note> {
        let missed = (self.missed > 0).then(|| {
            format!("{} packets were relayed, but are not in the flows' figures or the recording. Those hold the first {MAX_RECORDED_FLOWS} flows, and only what they can keep up with.", self.missed)
        });
        let full = self.is_full.then(|| {
            format!(
                "The recording is full, and ends at {:.0} s.",
                self.recording.duration().as_secs_f64()
            )
        });
        missed.into_iter().chain(full).map(Note::warning).collect()
    }
}
