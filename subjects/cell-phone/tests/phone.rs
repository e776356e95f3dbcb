//! Calls, through the public interface.

use cell_phone::{Outcome, Phone, RingerState};

fn locked() -> Phone {
    let mut phone = Phone::new();
    phone.power_on();
    phone.signal(4);
    phone
}

fn ready() -> Phone {
    let mut phone = locked();
    assert!(phone.enter_pin(1234));
    phone
}

fn call(phone: &mut Phone, digits: [u32; 3]) -> bool {
    for digit in digits {
        phone.press(digit);
    }
    phone.send()
}

#[test]
fn a_call_is_made_and_logged() {
    let mut phone = ready();
    assert!(call(&mut phone, [4, 0, 7]));
    assert_eq!(phone.screen(), "Calling 407");
    assert!(phone.picked_up());
    assert!(phone.end());
    assert_eq!(phone.line().log().recent()[0], (407, Outcome::Completed));
}

#[test]
fn a_locked_phone_makes_only_emergency_calls() {
    assert!(!call(&mut locked(), [4, 0, 7]));
    assert!(call(&mut locked(), [1, 1, 2]));
}

#[test]
fn a_stranger_does_not_ring_a_silent_phone() {
    let mut phone = ready();
    phone.set_silent(true);
    assert!(phone.incoming(407));
    assert_eq!(phone.line().ringer().state(), RingerState::Vibrating);
}

#[test]
fn an_unanswered_call_is_missed() {
    let mut phone = ready();
    phone.incoming(221);
    assert_eq!(phone.screen(), "Home is calling");
    phone.end();
    assert_eq!(phone.read_missed(), Some(1));
}

#[test]
fn losing_the_network_ends_the_call() {
    let mut phone = ready();
    assert!(phone.speed_dial(2));
    phone.signal(0);
    assert_eq!(phone.screen(), "No network");
}
