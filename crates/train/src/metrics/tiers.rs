//! The granularity of a label.

use sortal::Taxonomy;

pub(super) const TIERS: [&str; 3] = ["general", "fine", "ultra-fine"];

/// The first two tiers of UFET's vocabulary (Choi et al. 2018).
const GENERAL_LABELS: &str = "person group organization location entity time object event place";
const FINE_LABELS: &str = "accident actor agency airline airplane airport animal architect army art artist athlete attack \
    author award biology body_part bridge broadcast broadcast_station building car cemetery chemistry \
    city coach company computer conflict country county currency degree department director disease \
    doctor drug education election engineer ethnic_group facility film finance food game geography god \
    government health heritage holiday hospital hotel institution instrument internet island language \
    law lawyer league legal leisure library living_thing mass_transit medicine military mobile_phone \
    monarch mountain music musician music_school natural_disaster news news_agency other park planet \
    play political_party politician product programming_language protest province rail railway religion \
    religious_leader restaurant road scientific_method ship sign society software soldier spacecraft \
    sport stage stock_exchange structure subway team television_channel television_network \
    television_program theater title train transit transportation treatment water weapon website writing";

/// Returns the tier of `label`: by depth for a path, and from UFET's vocabulary for a word.
pub(super) fn get_tier(label: &str) -> &'static str {
    if label.contains('/') {
        return TIERS[Taxonomy::ancestors(label).count().min(3) - 1];
    }
    let contains_label = |labels: &&str| labels.split(' ').any(|word| word == label);
    TIERS[[GENERAL_LABELS, FINE_LABELS].iter().position(contains_label).unwrap_or(2)]
}
