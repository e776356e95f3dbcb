//! Sales, through the public interface.

use coffee_machine::{CoffeeMachine, Cup, Size};

fn with_coins(coins: u32) -> CoffeeMachine {
    let mut machine = CoffeeMachine::new();
    machine.power_on();
    for _ in 0..coins {
        machine.insert_coin();
    }
    machine
}

#[test]
fn a_coin_buys_a_cup() {
    let mut machine = with_coins(2);
    assert!(machine.coffee(Size::Large));
    assert_eq!(machine.done(), Some(Cup { millilitres: 200, grams: 14 }));
    assert_eq!(machine.display(), "Credit: 1");
}

#[test]
fn there_is_no_coffee_without_a_coin() {
    let mut machine = with_coins(0);
    assert!(!machine.coffee(Size::Small));
    assert_eq!(machine.done(), None);
}

#[test]
fn the_lamp_blinks_while_brewing() {
    let mut machine = with_coins(1);
    machine.coffee(Size::Small);
    assert!(machine.lamp().is_lit());
    machine.tick();
    assert!(!machine.lamp().is_lit());
}

#[test]
fn credit_does_not_outlast_a_power_cut() {
    let mut machine = with_coins(1);
    machine.power_off();
    machine.power_on();
    assert_eq!(machine.display(), "Insert a coin");
}
