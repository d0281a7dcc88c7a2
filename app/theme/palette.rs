//! The colours themselves.

use egui::Color32;

use super::{StageColours, Theme};

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) static DARK: Theme = Theme {
    backdrop: rgb(0x14171d),
    panel: rgb(0x1b1f27),
    raised: rgb(0x272c37),
    hovered: rgb(0x363d4b),
    sunken: rgb(0x12151b),
    outline: rgb(0x2e3440),
    shadow: Color32::from_black_alpha(120),
    text: rgb(0xcdd3de),
    text_strong: rgb(0xf4f6fa),
    text_weak: rgb(0x8f99ab),
    accent: rgb(0x5cb3f2),
    on_accent: rgb(0x08121c),
    good: rgb(0x45cfa5),
    warning: rgb(0xe9d45c),
    bad: rgb(0xf67b6b),

    server: rgb(0xf4a93c),
    snapshot: rgb(0xb3a4f7),
    correction: rgb(0xe98cc3),
    loss: rgb(0xf6705e),
    stall: rgb(0xe9d45c),
    variant: rgb(0x45cfa5),
    cursor: rgb(0xf4f6fa),
    neutral: rgb(0x626c7e),
    stage: StageColours {
        surround: rgb(0x090b10),
        floor: rgb(0x0d111a),
        grid: rgb(0x151b27),
        wall: rgb(0x323c50),
        ball: rgb(0xffffff),
        prop: rgb(0x8b9bbb),
        glow: 0.2,
        blocks: [rgb(0x2f7f9b), rgb(0x5a4aa6)],
    },
    clients: [
        rgb(0x5cb3f2),
        rgb(0x45cfa5),
        rgb(0xe98cc3),
        rgb(0xe9d45c),
        rgb(0xb3a4f7),
        rgb(0x93e3ea),
        rgb(0xcfa98c),
        rgb(0xb5d474),
    ],
    series: [
        rgb(0x5cb3f2),
        rgb(0x45cfa5),
        rgb(0xe9d45c),
        rgb(0xe98cc3),
        rgb(0xb3a4f7),
        rgb(0xf08a5d),
        rgb(0x93e3ea),
        rgb(0xb5d474),
    ],
};

pub(super) static LIGHT: Theme = Theme {
    backdrop: rgb(0xe3e6ec),
    panel: rgb(0xf5f6f9),
    raised: rgb(0xe6e9ef),
    hovered: rgb(0xd2d7e1),
    sunken: rgb(0xffffff),
    outline: rgb(0xd3d8e1),
    shadow: Color32::from_black_alpha(50),
    text: rgb(0x2b3240),
    text_strong: rgb(0x0f131a),
    text_weak: rgb(0x606a7c),
    accent: rgb(0x0b6cb8),
    on_accent: rgb(0xffffff),
    good: rgb(0x007d5c),
    warning: rgb(0x8a6d00),
    bad: rgb(0xc23a22),

    server: rgb(0xc97400),
    snapshot: rgb(0x6f55d1),
    correction: rgb(0xb8478b),
    loss: rgb(0xd03f26),
    stall: rgb(0x9c8200),
    variant: rgb(0x008c67),
    cursor: rgb(0x0f131a),
    neutral: rgb(0xa3abba),
    stage: StageColours {
        surround: rgb(0xeceae4),
        floor: rgb(0xfaf9f5),
        grid: rgb(0xeeece5),
        wall: rgb(0xbdb9ad),
        ball: rgb(0x161a22),
        prop: rgb(0x76829a),
        glow: 0.04,
        blocks: [rgb(0x7dbfd3), rgb(0xa89ce3)],
    },
    clients: [
        rgb(0x0b76c7),
        rgb(0x008c67),
        rgb(0xb8478b),
        rgb(0x9c8200),
        rgb(0x6f55d1),
        rgb(0x1b8d9b),
        rgb(0x8f6240),
        rgb(0x5f8a17),
    ],
    series: [
        rgb(0x0b76c7),
        rgb(0x008c67),
        rgb(0x9c8200),
        rgb(0xb8478b),
        rgb(0x6f55d1),
        rgb(0xcf5a1f),
        rgb(0x1b8d9b),
        rgb(0x5f8a17),
    ],
};
