//! The jars that joust measures with, pinned by checksum.

use std::collections::BTreeMap;

/// Maven coordinates and the SHA-256 of their jar.
#[derive(Clone, Copy)]
pub struct Pinned<'a> {
    pub coordinates: &'a str,
    pub classifier: Option<&'a str>,
    pub sha256: &'a str,
}

const fn jar(coordinates: &'static str, sha256: &'static str) -> Pinned<'static> {
    Pinned { coordinates, classifier: None, sha256 }
}

pub const JUNIT: &[Pinned] = &[
    jar("junit:junit:4.13.2", "8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3"),
    jar("org.hamcrest:hamcrest-core:1.3", "66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9"),
];
/// JUnit 5. Only the suites that name it get it.
pub const JUPITER: &[Pinned] = &[
    jar(
        "org.junit.jupiter:junit-jupiter-api:5.14.5",
        "508e560d6f5e624bcc0077982f77cfb849188bfe4ffd866c6737fd97700ba9e3",
    ),
    jar(
        "org.junit.jupiter:junit-jupiter-engine:5.14.5",
        "5af62c2d7f2667dc5c913dde20b3827941450cad8b37a4308327bc3e238e5195",
    ),
    jar(
        "org.junit.jupiter:junit-jupiter-params:5.14.5",
        "ae3336641d3dcd118485ef592baf3714131658fcad9411d7028e6334c3b7e79b",
    ),
    jar(
        "org.junit.platform:junit-platform-commons:1.14.5",
        "30944be7344eb5637789afa7d6a8f19c657c67ce49c305b64d89fb0d4026a274",
    ),
    jar(
        "org.junit.platform:junit-platform-engine:1.14.5",
        "a5cafbf2ea2ddd52bcd5b0b532db67b939d1fc3338555b6e073c32b46d7645f5",
    ),
    jar(
        "org.junit.platform:junit-platform-launcher:1.14.5",
        "fe3900474a50d89e5241f3c74faaf913ffd4baffa30beba5666b65f4cef51fb9",
    ),
    jar("org.opentest4j:opentest4j:1.3.0", "48e2df636cab6563ced64dcdff8abb2355627cb236ef0bf37598682ddf742f1b"),
    jar("org.apiguardian:apiguardian-api:1.1.2", "b509448ac506d607319f182537f0b35d71007582ec741832a1f111e5b5b70b38"),
];
/// All the packages of those two sets.
pub const FRAMEWORK_PACKAGES: [&str; 5] =
    ["org/junit/", "junit/", "org/hamcrest/", "org/opentest4j/", "org/apiguardian/"];
pub const ASM: &[Pinned] = &[
    jar("org.ow2.asm:asm:9.10.1", "ed825d10ab1399c8c0cb669e688cf0c8c82629b4c8399b58352b68e92ca10fcb"),
    jar("org.ow2.asm:asm-tree:9.10.1", "3dfb0d5b6a106cd40b5b250e39935fbf2f927f4477546a5369a3ac609cf0506b"),
];
pub const JACOCO: &[Pinned] = &[
    jar("org.jacoco:org.jacoco.core:0.8.14", "28abbf0eea5a08e4f24097f2fbac663ca17c341c25c3a04d90d6cd325943c995"),
    jar("org.ow2.asm:asm-commons:9.10.1", "6d0abefb7cbf972ea16edb37ec14835372505063a45f976ab7ea889ed9497895"),
];
pub const PIT: &[Pinned] = &[
    jar("org.pitest:pitest:1.25.9", "76969e4b258a15662b0337298929a47b1f6212dd2ac475b8b52954556bbddbe9"),
    jar("org.pitest:pitest-entry:1.25.9", "20096e7b678f7e7440ad0ba8aeaf56b0fcd1370135cd7f8d20b10cd6f4676c0e"),
    jar("org.ow2.asm:asm-analysis:9.10.1", "dede75a21306b65974ecd8f87114ff6970f09fb794157a4ca09ab25c888c2bfc"),
    jar("org.ow2.asm:asm-util:9.10.1", "1bb99d091fba2597dc6d51193e9bbcf0d8447e7ed96bd8f0198b18152f09655c"),
];
pub const EVOSUITE: Pinned =
    jar("org.evosuite:evosuite-master:1.0.6", "82db121f31253925bb0fd5b55bd88ff16d7db70d6a6cba9c8511b52bc0c9bb88");
pub const EVOSUITE_RUNTIME: Pinned = jar(
    "org.evosuite:evosuite-standalone-runtime:1.0.6",
    "99eff3c387394f976076580eaf9bcc807f532d7fa3a021bea40a1f37dd08e6c1",
);

/// All that measuring needs.
pub fn measuring_jars() -> Vec<Pinned<'static>> {
    [JUNIT, JUPITER, ASM, JACOCO, PIT].concat()
}

/// The same, as checksums by coordinates.
pub fn toolchain() -> BTreeMap<String, String> {
    measuring_jars().iter().map(|jar| (jar.coordinates.to_owned(), jar.sha256.to_owned())).collect()
}
