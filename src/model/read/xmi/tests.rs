//! What each tool's XMI reads as.

use crate::model::read::outline;

/// `t=` and `id=` stand for `xmi:type="uml:` and `xmi:id=`, and `ref=` for `xmi:idref=`.
#[track_caller]
fn check(elements: &str, expected: &[&str]) {
    let elements = elements
        .replace(" t='", " xmi:type='uml:")
        .replace(" id=", " xmi:id=")
        .replace(" ref=", " xmi:idref=");
    outline::check("a.xmi", &format!("<xmi:XMI xmlns:xmi='x' xmlns:uml='u'>{elements}</xmi:XMI>"), expected);
}

#[test]
fn papyrus_refers_to_events_and_guards_by_id() {
    let elements = "<packagedElement t='Class' name='Till'>
        <ownedOperation id='o' name='pay'><ownedParameter name='sum'><type href='pathmap://x#Integer'/></ownedParameter></ownedOperation>
        <ownedBehavior t='StateMachine' name='Life'><region>
          <transition source='i' target='a'/>
          <transition name='t1' source='a' target='h' guard='g'><trigger event='call'/><trigger event='time'/>
            <ownedRule id='g'><specification t='OpaqueExpression'><body>sum &gt; 0</body></specification></ownedRule>
            <effect name='count'><body>n += 1</body></effect></transition>
          <transition kind='internal' source='b' target='b'><trigger event='change'/></transition>
          <subvertex t='Pseudostate' id='i' name=''/><subvertex t='State' id='a' name='A'><entry name='ring'/></subvertex>
          <subvertex t='State' id='b' name='B'><region><subvertex t='Pseudostate' id='h' name='H' kind='deepHistory'/></region></subvertex>
        </region></ownedBehavior></packagedElement>
        <packagedElement t='CallEvent' id='call' operation='o'/>
        <packagedElement t='TimeEvent' id='time'><when><expr t='LiteralInteger' value='50'/></when></packagedElement>
        <packagedElement t='ChangeEvent' id='change'><changeExpression body='n = 3'/></packagedElement>";
    let expected = [
        "class a",
        "Class Till { pay(sum: Integer) }",
        "state Till",
        "A entry / ring",
        "[*] -> A",
        "A -> B/H:DeepHistory : pay(sum: Integer), after(50) [sum > 0] / n += 1",
        "B : when(n = 3)",
    ];
    check(elements, &expected);
}

#[test]
fn staruml_repeats_triggers_and_puts_border_points_in_regions() {
    let elements = "<packagedElement t='StateMachine' name='M'><region>
        <subvertex t='State' id='a' name='A'><region><subvertex t='Pseudostate' id='x' kind='exitPoint'/></region></subvertex>
        <transition source='x' target='a'><guard t='Constraint' specification='ok'/>
          <ownedMember t='AnyReceiveEvent' id='e' name='go'/><trigger t='Trigger' name='go' event='e'/>
          <trigger t='AnyReceiveEvent' id='e' name='go'/></transition></region></packagedElement>";
    check(elements, &["state M", "A/exitPoint 2:ExitPoint -> A : go [ok]"]);
}

#[test]
fn a_machine_without_triggers_has_its_labels_in_the_names() {
    let elements = "<packagedElement t='StateMachine' name='M'><region><subvertex t='State' id='a' name='A'/>
        <transition name='send [ok]' source='a' target='a'/>\n<transition source='a' target='gone'/></region></packagedElement>";
    check(
        elements,
        &["state M", "A -> A : send [ok]", "Error 3: this transition's target is no state of its machine"],
    );
}

#[test]
fn a_submachine_is_copied_into_each_state_that_uses_it() {
    let elements = "<packagedElement t='StateMachine' name='M'><region>
        <subvertex t='State' id='a' name='A' submachine='m'><connection id='c' exit='x'/></subvertex>
        <subvertex t='State' id='b' name='B' submachine='m'/><transition source='c' target='b'/></region></packagedElement>
        <packagedElement t='StateMachine' id='m'><connectionPoint t='Pseudostate' id='x' name='X' kind='exitPoint'/>
        <region><subvertex t='State' id='s' name='S'/><transition source='s' target='x'/></region></packagedElement>";
    check(elements, &["state M", "A/S -> A/X:ExitPoint", "B/S -> B/X:ExitPoint", "A/X:ExitPoint -> B"]);
    let circle = "<packagedElement t='StateMachine' id='m'><region><subvertex t='State' submachine='m'/></region></packagedElement>";
    check(circle, &["Error 1: this state machine is a submachine of itself"]);
}

#[test]
fn associations_become_links_from_the_ends_that_can_be_followed() {
    let elements = "<packagedElement t='Class' id='car' name='Car'><generalization general='thing'/>
          <ownedAttribute id='w' name='wheels' type='wheel' aggregation='composite'><lowerValue value='4'/><upperValue value='4'/></ownedAttribute>
          <ownedAttribute name='trips'><type ref='int'/><lowerValue t='LiteralInteger'/><upperValue value='-1'/></ownedAttribute>
          <ownedOperation name='go' visibility='private' precondition='p'><ownedRule id='p'><specification body='fuel'/></ownedRule>
            <ownedParameter direction='return' type='int'/></ownedOperation></packagedElement>
        <packagedElement t='Class' id='wheel' name='Wheel'/><packagedElement t='Interface' id='thing' name='Thing'/>
        <packagedElement t='Association' memberEnd='w c'><ownedEnd id='c' name='car' type='car'/></packagedElement>
        <packagedElement t='Association'><ownedEnd type='wheel'/><ownedEnd name='load' type='thing'/></packagedElement>
        <packagedElement t='InstanceSpecification' name='mine' classifier='car'/>
        <xmi:Extension><packagedElement t='PrimitiveType' id='int' name='int'/><element t='Class' name='Car'/></xmi:Extension>";
    let expected = [
        "class a",
        "Class Car { trips: Vec<int>, -go(): int pre fuel }",
        "Class Wheel",
        "Abstract Thing",
        "object mine: Car",
        "Car Generalization Thing",
        "Car Composition Wheel as wheels x4",
        "Wheel Association Thing as load",
    ];
    check(elements, &expected);
}

const INTERACTION: &str = "<packagedElement t='Interaction' name='Pay'>
    <ownedAttribute id='r' name='till' type='k'/><lifeline id='l' name='Lifeline1' represents='r'/>
    <fragment id='1' covered='l'/>
    <fragment t='CombinedFragment' interactionOperator='alt'>
      <operand><guard><specification body='ok'/></guard><fragment id='2' covered='l'/></operand>
      <operand><guard><specification body='late'/></guard><fragment id='3' covered='l'/></operand></fragment>
    <message id='m3' name='Message3' messageSort='reply' sendEvent='3'/>
    <message id='m2' name='print' messageSort='asynchCall' sendEvent='2' receiveEvent='2'/>
    <message id='m1' name='Message1' signature='o' receiveEvent='1'><argument t='LiteralInteger' value='5'/></message>
    </packagedElement><packagedElement t='PrimitiveType' id='k' name='Till'><ownedOperation id='o' name='pay'/></packagedElement>";
const PARTICIPANTS: &str = "between actor outside, till as till : Till";

#[test]
fn messages_come_in_the_order_of_their_events() {
    let expected = [
        "sequence Pay",
        PARTICIPANTS,
        "outside Call till: pay(5)",
        "Alt ok",
        "till Asynchronous till: print",
        "else late",
        "till Reply outside",
        "end",
    ];
    check(INTERACTION, &expected);
}

#[test]
fn enterprise_architect_orders_messages_by_number() {
    let numbers = [("m1", 1), ("m2", 3), ("m3", 2)].map(|(id, number)| {
        format!("<connector ref='{id}'><appearance seqno='{number}'/><extendedProperties diagram='d'/></connector>")
    });
    let extension = format!(
        "<xmi:Extension>{}<diagram id='d'><properties name='Checkout'/></diagram></xmi:Extension>",
        numbers.concat()
    );
    let expected = [
        "sequence Checkout",
        PARTICIPANTS,
        "outside Call till: pay(5)",
        "Alt late",
        "till Reply outside",
        "else ok",
        "till Asynchronous till: print",
        "end",
    ];
    check(&format!("{INTERACTION}{extension}"), &expected);
}

#[test]
fn uml_1_is_refused_by_its_version() {
    let argo = "<XMI xmi.version='1.2'>\n<XMI.metamodel xmi.name='UML' xmi.version='1.4'/></XMI>";
    outline::check("a.xmi", argo, &["Error 2: this is UML 1.4 in XMI 1.2, and only UML 2 can be read"]);
    let sparx = "<!DOCTYPE XMI SYSTEM 'UML_EA.dtd'><XMI xmi.version='1.1' xmlns:UML='omg.org/UML1.3'/>";
    outline::check("a.xml", sparx, &["Error 1: this is UML 1.3 in XMI 1.1, and only UML 2 can be read"]);
}

#[test]
fn a_navigable_end_or_a_part_beats_a_named_one() {
    let ends = |association: &str, first: &str| {
        format!(
            "<packagedElement t='Class' id='a' name='A'/><packagedElement t='Class' id='b' name='B'/>
            <packagedElement t='Association' {association}><ownedEnd id='x' type='a' {first}>
            <lowerValue value='1'/><upperValue value='3'/></ownedEnd><ownedEnd name='y' type='b'/></packagedElement>"
        )
    };
    check(&ends("navigableOwnedEnd='x'", ""), &["class a", "Class A", "Class B", "B Association A x1..3"]);
    check(&ends("", "aggregation='composite'"), &["class a", "Class A", "Class B", "B Composition A x1..3"]);
}

#[test]
fn an_arrow_without_a_trigger_completes_only_in_a_machine_that_has_triggers() {
    for (trigger, rests_in) in [("", "A"), ("<trigger name='back'/>", "B")] {
        let text = format!(
            "<xmi:XMI xmlns:xmi='x' xmlns:uml='u'><packagedElement xmi:type='uml:StateMachine' name='M'><region>
            <subvertex xmi:type='uml:Pseudostate' xmi:id='i'/><subvertex xmi:type='uml:State' xmi:id='a' name='A'/>
            <subvertex xmi:type='uml:State' xmi:id='b' name='B'/><transition source='i' target='a'/>
            <transition source='a' target='b'/><transition source='b' target='a'>{trigger}</transition>
            </region></packagedElement></xmi:XMI>"
        );
        let loaded = crate::model::load_text(&text).unwrap();
        assert_eq!(crate::model::Simulation::start(&loaded, None).unwrap().leaves(), [rests_in]);
    }
}

#[test]
fn an_association_without_roles_leads_to_its_target_and_other_relations_keep_their_kinds() {
    let elements = "<packagedElement t='Class' id='a' name='A'/><packagedElement t='Class' id='b' name='B'/>
        <packagedElement t='Association'><ownedEnd id='x' type='a'/><ownedEnd id='y' type='b'/></packagedElement>
        <packagedElement t='Association'><ownedEnd id='EAID_dst1' type='a'/><ownedEnd id='EAID_src1' type='b'/></packagedElement>
        <packagedElement t='Realization' client='a' supplier='b'/><packagedElement t='Usage' client='b' supplier='a'/>
        <entry base_Class='a'/>";
    let classes = ["class a", "Class A <<entry>>", "Class B"];
    let relations = ["A Association B", "B Association A", "A Generalization B", "B Dependency A"];
    check(elements, &[&classes[..], &relations].concat());
}

#[test]
fn a_loop_has_its_guard_or_else_its_bounds_and_a_deletion_ends_its_receiver() {
    for (guard, read) in [("true", "Loop 1, 3"), ("more", "Loop more")] {
        let elements = format!(
            "<packagedElement t='Interaction' name='I'><lifeline id='l' name='till'/>
            <fragment t='CombinedFragment' interactionOperator='loop'><operand><fragment id='1' covered='l'/>
              <guard><specification body='{guard}'/><minint value='1'/><maxint value='3'/></guard></operand></fragment>
            <fragment id='2' covered='l'/>
            <message name='pay' receiveEvent='1'><argument value='5'/></message>
            <message messageSort='deleteMessage' receiveEvent='2'/></packagedElement>"
        );
        let head = ["sequence I", "between actor outside, till", read];
        let rest = ["outside Call till: pay(5)", "end", "outside Call till: destroy", "destroy till"];
        check(&elements, &[&head[..], &rest].concat());
    }
}

#[test]
fn what_is_skipped_is_named() {
    let elements = "<packagedElement t='StateMachine' name='M'/>
        <packagedElement t='Activity' name='Flow'><edge t='ControlFlow'/></packagedElement>";
    check(
        elements,
        &[
            "Warning 1: skipped this empty diagram",
            "Warning 2: skipped this XMI activity diagram, from which no tests come",
        ],
    );
}
