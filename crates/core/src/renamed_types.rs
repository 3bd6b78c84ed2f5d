//! The shipped models' paths for the Few-NERD types that they rename or split, for error messages.

const REPLACEMENTS: [(&str, &[&str]); 30] = [
    ("/art/broadcast_program", &["/art/broadcast"]),
    ("/art/other", &["/art"]),
    ("/art/written_art", &["/art/writing"]),
    ("/building/other", &["/building"]),
    ("/event/attack_battle_war_military_conflict", &["/event/conflict"]),
    ("/event/other", &["/event"]),
    ("/event/sports_event", &["/event/sports"]),
    ("/location/bodies_of_water", &["/location/body_of_water"]),
    ("/location/gpe", &["/location/city", "/location/country", "/location/region", "/nationality"]),
    ("/location/other", &["/location"]),
    ("/location/road_railway_highway_transit", &["/location/route"]),
    ("/organization/media_newspaper", &["/organization/media"]),
    ("/organization/other", &["/organization"]),
    ("/organization/show_organization", &["/organization/performing_group"]),
    ("/other", &["/award", "/currency", "/degree", "/deity", "/language", "/law", "/medicine", "/science"]),
    ("/other/astronomy_thing", &["/science/astronomical_object"]),
    ("/other/award", &["/award"]),
    ("/other/biology_thing", &["/science/biomolecule"]),
    ("/other/chemical_thing", &["/science/chemical"]),
    ("/other/currency", &["/currency"]),
    ("/other/disease", &["/medicine/disease"]),
    ("/other/educational_degree", &["/degree"]),
    ("/other/god", &["/deity"]),
    ("/other/language", &["/language"]),
    ("/other/law", &["/law"]),
    ("/other/living_thing", &["/science/organism"]),
    ("/other/medical", &["/medicine/treatment"]),
    ("/person/artist_author", &["/person/artist"]),
    ("/person/other", &["/person"]),
    ("/product/other", &["/product"]),
];

/// The paths that replace `few_nerd_path`. There is none if it is not renamed.
pub(crate) fn find_replacement_paths(few_nerd_path: &str) -> &'static [&'static str] {
    REPLACEMENTS.iter().find(|(path, _)| *path == few_nerd_path).map_or(&[], |(_, paths)| paths)
}
