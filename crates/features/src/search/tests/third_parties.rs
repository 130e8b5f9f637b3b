//! What others said is found, and never shown as the user's.

use super::*;

const DELIVERY: &str = "[Webhook delivery: depot]\nThe forklift is back";

#[test]
fn a_delivery_is_found_as_the_only_or_the_first_row() {
    let history = History::new();
    for id in ["only", "first"] {
        history.db.append(id, [Row::user(DELIVERY)]).unwrap();
    }
    history.say("first", "thanks", "Noted.");

    let result = history.ask("forklift");
    assert_eq!(ids(&result).len(), 2);
    for hit in result["results"].as_array().unwrap() {
        assert!(text(&hit["snippet"]).starts_with("[third party] "), "{hit}");
        assert_eq!(hit["matched_role"], "tool");
    }
    assert_eq!(ids(&history.call(json!({"query": "forklift", "role_filter": "user"}))), NOTHING);
}

#[test]
fn each_voice_of_one_row_is_shown_under_its_own_speaker() {
    let history =
        History::of(&[("s", "[Replying to: \"The forklift is back\"]\n\nbook the crane")]);
    // The contents of a longer chat are stored, and its messages are read one by one.
    for more in ["and then?", "go on"] {
        for (query, role, content) in
            [("forklift", "tool", "The forklift is back"), ("crane", "user", "book the crane")]
        {
            let result = history.ask(query);
            let messages = result["results"][0]["messages"].as_array().unwrap();
            let anchor = messages.iter().find(|message| message["anchor"] == true).unwrap();
            assert_eq!((text(&anchor["role"]), text(&anchor["content"])), (role, content));
            assert_eq!(anchor["third_party"] == true, role == "tool");
        }
        history.say("s", more, "Noted.");
    }
}
