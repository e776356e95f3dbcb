//! What GraphWalker's files read as.

use crate::model::read::outline::check;

#[test]
fn shared_vertices_join_models_whose_variables_stay_apart() {
    let text = r#"/* "models" */ {"models": [
        {"name": "Cart", "actions": ["var n = 0;"],
         "vertices": [{"id": "v", "name": "full", "sharedState": "X"}, {"id": "w", "name": "paid", "requirements": ["R2"]}],
         "edges": [{"name": "pay", "guard": "n<global.n", "requirements": ["R1"], "sourceVertexId": "v", "targetVertexId": "w"}]},
        {"name": "Shop", "startElementId": "e", "actions": ["n=1; global.n=2;"], // "why"
         "vertices": [{"id": "v", "name": "h\u00f6me", "sharedState": "X"}],
         "edges": [{"id": "e", "name": "open", "actions": ["n++;"], "targetVertexId": "v"}]},
        {"name": "Other", "startElementId": 1, "vertices": [{"id": 1, "name": "alone"}]}]}"#;
    let expected = [
        "state Shop",
        "[*] -> Start / cart_n = 0, shop_n=1; n=2",
        "full -> paid : pay [cart_n<n] {R1, R2}",
        "Start -> full : open / shop_n++",
        "state Other",
        "[*] -> alone",
        "Warning 6: assumed that `höme` is the state `full`, which it shares",
        "Warning 7: assumed that this edge, which has no source, leaves a state `Start`",
    ];
    check("a.json", text, &expected);
}

#[test]
fn no_edge_is_left_out_in_silence() {
    let text = r#"{"models": [{"startElementId": "a", "vertices": [{"id": "a"},
        {"id": "b", "properties": {"blocked": true}}], "edges": [{"sourceVertexId": "a", "targetVertexId": "b"},
        {"sourceVertexId": "a", "targetVertexId": "c"},
        {"sourceVertexId": "a"}]}]}"#;
    let expected = [
        "state a",
        "[*] -> a",
        "Warning 2: left out this blocked element, and any edges that touch it",
        "Error 3: this model has no vertex with the id `c`",
        "Error 4: this edge has no `targetVertexId`",
    ];
    check("a.json", text, &expected);
}

#[test]
fn damaged_json_is_reported_at_its_line() {
    let error = "Error 2: this is no GraphWalker model: expected value at line 2 column 14";
    check("a.json", "{\"models\": [{\n\"vertices\": [,]}]}", &[error]);
}

#[test]
fn vertices_have_entry_actions_and_a_nameless_edge_with_a_guard_is_still_a_step() {
    let text = r#"{"models": [{"name": "M", "startElementId": "a", "actions": ["n = 0; s = \"//\";"],
        "vertices": [{"id": "a", "actions": ["n++;"]}, {"id": "b"}],
        "edges": [{"guard": "n > 1", "sourceVertexId": "a", "targetVertexId": "b"},
        {"properties": {"blocked": "true"}, "sourceVertexId": "b", "targetVertexId": "a"}]}]}"#;
    let expected = [
        "state M",
        "a entry / n++",
        "[*] -> a / n = 0; s = \"//\"",
        "a -> b : a -> b [n > 1]",
        "Warning 4: left out this blocked element, and any edges that touch it",
    ];
    check("a.json", text, &expected);
}

#[test]
fn a_model_that_is_unclear_says_where() {
    let text = r#"{"models": [{"vertices": [{"id": "a", "sharedState": "X"},
        {"id": "a"},
        {"id": "b", "sharedState": "X", "actions": ["n++;"]}],
        "startElementId": "gone"}]}"#;
    let expected = [
        "state a",
        "[*] -> a",
        "Error 2: another vertex has the id `a`",
        "Error 3: cannot run actions on a shared vertex: put them on its edges",
        "Error 4: no vertex or edge in use has the id `gone`",
        "Warning 1: assumed that the model starts at `a`, as it has no `startElementId`",
    ];
    check("a.json", text, &expected);
}

#[test]
fn only_variables_that_two_models_set_are_renamed_and_never_in_a_string_or_as_a_field() {
    let model = |name: &str, action: &str| {
        format!(
            r#"{{"name": "{name}", "startElementId": "a", "actions": ["{action}"], "vertices": [{{"id": "a", "sharedState": "X"}}]}}"#
        )
    };
    let models = [model("One", "n = 'n'; own = p.n; b = m == 1"), model("2", "n = own; m = 0")];
    let expected = ["state One", "[*] -> a / one_n = 'n'; own = p.n; b = m == 1, model2_n = own; m = 0"];
    check("a.json", &format!(r#"{{"models": [{}]}}"#, models.join(",")), &expected);
}
