//! Visits, through the public interface.

use link_catalogue::{Page, Site};

fn stocked() -> Site {
    let mut site = Site::new();
    for (category, name, description) in [(0, "Met", "Daily weather"), (2, "Book", "Learning Rust")] {
        site.open_form();
        site.choose_category(category);
        assert!(site.submit(name, "https://example.org", description));
    }
    site
}

#[test]
fn a_link_is_found_by_its_description() {
    let mut site = stocked();
    site.search_description("rust");
    assert_eq!(site.show_results(), Some(1));
    assert_eq!(site.render(), ["2 | Book | https://example.org | 2 | Learning Rust"]);
}

#[test]
fn a_category_includes_those_below_it() {
    let mut site = stocked();
    site.search_category(1);
    assert_eq!(site.show_results(), Some(1));
}

#[test]
fn an_empty_catalogue_has_no_recent_links() {
    let mut site = Site::new();
    site.search_recent();
    site.show_results();
    assert_eq!(site.render(), ["No links"]);
}

#[test]
fn a_link_needs_a_name() {
    let mut site = Site::new();
    site.open_form();
    assert!(!site.submit("", "https://example.org", ""));
    assert_eq!(site.page(), Page::Adding);
    assert!(site.cancel());
    assert_eq!(site.menu(), Some(0));
}
