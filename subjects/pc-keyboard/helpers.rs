//! The keyboard's side of the wire, and a decoded key as the models see it.

use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{DecodedKey, Error, KeyCode, KeyEvent, PS2Keyboard, ScancodeSet2};

/// Which bit of a frame the wire flips.
enum Damage {
    Intact,
    StartBit,
    ParityBit,
    StopBit,
}

/// Either a character or a key that has none.
#[derive(Debug)]
struct Typed {
    character: Option<u32>,
    key: Option<KeyCode>,
}

/// From the lowest bit: a 0, the byte, odd parity and a 1.
fn frame(byte: u8, damage: Damage) -> u16 {
    let parity = u16::from(byte.count_ones() % 2 == 0);
    let flipped = match damage {
        Damage::Intact => 0,
        Damage::StartBit => 1,
        Damage::ParityBit => 1 << 9,
        Damage::StopBit => 1 << 10,
    };
    (u16::from(byte) << 1 | parity << 9 | 1 << 10) ^ flipped
}

/// Clocks in the first bits of a frame, and gives the first reply that says anything.
fn add_bits(
    keyboard: &mut PS2Keyboard<Us104Key, ScancodeSet2>,
    frame: u16,
    bits: u16,
) -> Result<Option<KeyEvent>, Error> {
    (0..bits).find_map(|bit| keyboard.add_bit(frame >> bit & 1 == 1).transpose()).transpose()
}

fn typed(decoded: DecodedKey) -> Typed {
    match decoded {
        DecodedKey::Unicode(character) => Typed { character: Some(character.into()), key: None },
        DecodedKey::RawKey(key) => Typed { character: None, key: Some(key) },
    }
}
