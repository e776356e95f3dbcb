//! Transfers, through the public interface.

use data_link::{Medium, Receiver, Sender, SenderState};

fn sending(payload: u8) -> (Sender, Medium, Receiver) {
    let (mut sender, mut medium) = (Sender::new(), Medium::new());
    sender.submit(payload);
    assert!(sender.transmit(&mut medium));
    (sender, medium, Receiver::new())
}

#[test]
fn a_delivered_byte_is_acknowledged() {
    let (mut sender, mut medium, mut receiver) = sending(7);
    assert!(medium.deliver(&mut receiver, &mut sender));
    assert_eq!(receiver.read(), Some(7));
    assert_eq!(sender.state(), SenderState::Ready);
}

#[test]
fn a_lost_byte_is_transmitted_again() {
    let (mut sender, mut medium, mut receiver) = sending(7);
    medium.lose(&mut sender);
    assert!(sender.transmit(&mut medium));
    medium.deliver(&mut receiver, &mut sender);
    assert_eq!(receiver.read(), Some(7));
}

#[test]
fn a_slow_byte_arrives_only_once() {
    let (mut sender, mut medium, mut receiver) = sending(7);
    sender.time_out();
    medium.deliver(&mut receiver, &mut sender);
    sender.transmit(&mut medium);
    medium.deliver(&mut receiver, &mut sender);
    assert_eq!(receiver.inbox().bytes(), [7]);
}

#[test]
fn three_losses_stall_the_sender() {
    let (mut sender, mut medium, _) = sending(7);
    for _ in 0..3 {
        medium.lose(&mut sender);
        sender.transmit(&mut medium);
    }
    assert_eq!(sender.state(), SenderState::Stalled);
}
