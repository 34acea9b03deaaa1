# The bundled subjects. An id such as Lang-45 is the fault's name in Defects4J.
# Each fault has a test in triggers/<id>/ that passes on `fixed` and fails on `buggy`.
# `fixed_on` is the day of the fix's commit in the library's repository.
# `fix_lines` narrows releases that differ in more than the fix. Each hunk has its first line and its number of lines in
# `fixed`, and then in `buggy`.
subjects:
  - id: Lang-41
    class: org.apache.commons.lang.ClassUtils
    fixed: commons-lang:commons-lang:2.5
    buggy: commons-lang:commons-lang:2.4
    fixed_on: 2009-10-15
    fix_lines:
      [[159, 1, 154, 1], [191, 18, 186, 0], [216, 1, 193, 1], [232, 1, 209, 1], [258, 1, 235, 1], [261, 10, 238, 0]]
  - id: Lang-45
    class: org.apache.commons.lang.WordUtils
    fixed: commons-lang:commons-lang:2.5
    buggy: commons-lang:commons-lang:2.4
    fixed_on: 2008-05-11
  - id: Lang-47
    class: org.apache.commons.lang.text.StrBuilder
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
    fixed_on: 2008-02-13
  - id: Lang-49
    class: org.apache.commons.lang.math.Fraction
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
    fixed_on: 2007-11-29
    fix_lines: [[466, 3, 466, 0]]
  - id: Lang-51
    class: org.apache.commons.lang.BooleanUtils
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
    fixed_on: 2007-10-27
  - id: Lang-57
    class: org.apache.commons.lang.LocaleUtils
    fixed: commons-lang:commons-lang:2.3
    buggy: commons-lang:commons-lang:2.2
    fixed_on: 2006-12-22
  - id: Math-5
    class: org.apache.commons.math3.complex.Complex
    fixed: org.apache.commons:commons-math3:3.2
    buggy: org.apache.commons:commons-math3:3.1.1
    fixed_on: 2013-03-22
  - id: Math-27
    class: org.apache.commons.math3.fraction.Fraction
    fixed: org.apache.commons:commons-math3:3.1
    buggy: org.apache.commons:commons-math3:3.0
    fixed_on: 2012-07-31
    fix_lines: [[597, 1, 597, 1]]
  - id: Codec-17
    class: org.apache.commons.codec.binary.StringUtils
    fixed: commons-codec:commons-codec:1.11
    buggy: commons-codec:commons-codec:1.10
    fixed_on: 2017-03-26
    fix_lines: [[337, 1, 303, 1]]
  - id: Time-8
    class: org.joda.time.DateTimeZone
    fixed: joda-time:joda-time:2.3
    buggy: joda-time:joda-time:2.2
    fixed_on: 2013-07-20
    fix_lines: [[279, 1, 257, 1], [281, 3, 259, 0], [289, 1, 264, 1]]
  - id: Codec-Soundex
    class: org.apache.commons.codec.language.Soundex
    fixed: commons-codec:commons-codec:1.11
  - id: Cli-Option
    class: org.apache.commons.cli.Option
    fixed: commons-cli:commons-cli:1.2
  - id: Cli-Options-2025
    class: org.apache.commons.cli.Options
    fixed: commons-cli:commons-cli:1.10.0
    buggy: commons-cli:commons-cli:1.9.0
    fixed_on: 2025-07-29
  - id: Codec-Metaphone-2026
    class: org.apache.commons.codec.language.Metaphone
    fixed: commons-codec:commons-codec:1.22.0
    buggy: commons-codec:commons-codec:1.21.0
    fixed_on: 2026-02-12
  - id: Codec-PercentCodec-2026
    class: org.apache.commons.codec.net.PercentCodec
    fixed: commons-codec:commons-codec:1.22.1
    buggy: commons-codec:commons-codec:1.22.0
    fixed_on: 2026-06-17
  - id: Json-CDL-2025
    class: org.json.CDL
    fixed: org.json:json:20250517
    buggy: org.json:json:20250107
    fixed_on: 2025-03-16
  - id: Json-XML-2025
    class: org.json.XML
    fixed: org.json:json:20251224
    buggy: org.json:json:20250517
    fixed_on: 2025-07-06
  - id: Jsoup-DocumentType-2026
    class: org.jsoup.nodes.DocumentType
    fixed: org.jsoup:jsoup:1.23.2
    buggy: org.jsoup:jsoup:1.23.1
    fixed_on: 2026-08-15
  - id: Lang-TypeUtils-2025
    class: org.apache.commons.lang3.reflect.TypeUtils
    fixed: org.apache.commons:commons-lang3:3.20.0
    buggy: org.apache.commons:commons-lang3:3.19.0
    fixed_on: 2025-11-11
  - id: Lang-WordUtils-2025
    class: org.apache.commons.lang3.text.WordUtils
    fixed: org.apache.commons:commons-lang3:3.19.0
    buggy: org.apache.commons:commons-lang3:3.18.0
    fixed_on: 2025-08-22
  - id: Text-TextStringBuilder-2025
    class: org.apache.commons.text.TextStringBuilder
    fixed: org.apache.commons:commons-text:1.15.0
    buggy: org.apache.commons:commons-text:1.14.0
    fixed_on: 2025-08-30
    fix_lines: [[2159, 1, 2193, 1], [2181, 1, 2215, 1], [2198, 1, 2232, 1], [2223, 1, 2257, 1], [2312, 1, 2349, 1]]
  - id: Validator-InetAddressValidator-2026
    class: org.apache.commons.validator.routines.InetAddressValidator
    fixed: commons-validator:commons-validator:1.11.0
    buggy: commons-validator:commons-validator:1.10.1
    fixed_on: 2026-05-30
  - id: Validator-ISINValidator-2026
    class: org.apache.commons.validator.routines.ISINValidator
    fixed: commons-validator:commons-validator:1.11.0
    buggy: commons-validator:commons-validator:1.10.1
    fixed_on: 2026-06-15
  - id: Validator-RegexValidator-2026
    class: org.apache.commons.validator.routines.RegexValidator
    fixed: commons-validator:commons-validator:1.11.0
    buggy: commons-validator:commons-validator:1.10.1
    fixed_on: 2026-06-09

# SHA-256 of each file.
releases:
  com.google.re2j:re2j:1.8:
    jar: 7b52c72156dd7f98b3237a5b35c1d34fba381b21048c89208913ad80a45dfbd7
  commons-beanutils:commons-beanutils:1.11.0:
    jar: 9e44ba68ec9a3f21286fa2a8bbb003b735c0f69101bb43144b79f4f8aaa74709
  commons-cli:commons-cli:1.10.0:
    jar: 1b273d92160b9fa69c3e65389a5c4decd2f38a697e458e6f75080ae09e886404
    sources: f5a18437321638af1a87ade18419749e2dc9b135968ce7949b2bae39d2a76e1f
  commons-cli:commons-cli:1.2:
    jar: e7cd8951956d349b568b7ccfd4f5b2529a8c113e67c32b028f52ffda371259d9
    sources: b7017c4e576504decd4230f54d79d1140060d57d4d0a65fd3746c0758450a6f1
  commons-cli:commons-cli:1.9.0:
    jar: d3d530d0f28fd0fbbffe2b0b338f70e8cb96f1605579e2e3abd4db29cac24e69
  commons-codec:commons-codec:1.10:
    jar: 4241dfa94e711d435f29a4604a3e2de5c4aa3c165e23bd066be6fc1fc4309569
    sources: dfae68268ce86f1a18fc45b99317c13d6c9d252f001d37961e79a51076808986
  commons-codec:commons-codec:1.11:
    jar: e599d5318e97aa48f42136a2927e6dfa4e8881dff0e6c8e3109ddbbff51d7b7d
    sources: 901cb5d1f7c2877017c95d3c5efd5a497738d0162ef72cdf58e9cb13f50b2e9c
  commons-codec:commons-codec:1.21.0:
    jar: 4da851cb6abfb98bfe9eb77c5e5fc47f5414fa28b94e21b7fd9a646705dc167f
  commons-codec:commons-codec:1.22.0:
    jar: d164fe79f262c32d9b18a0b5b2d317d1c27653d5e98fd2b998c24bf901c72ce4
    sources: 217146b7a3cab98a1bca6b3f0aad5dae136b63a36c129bccb07ddfb69fed3561
  commons-codec:commons-codec:1.22.1:
    jar: 78a5d732fbd715e2d10bd7150d2f8030bae57267f8aacc5c88f642cb6c2e5d3f
    sources: 96444ee2fa5a41dc4d3b7b95f46b67495795d458e2050fc08bb88ab7f87ac021
  commons-collections:commons-collections:3.2.2:
    jar: eeeae917917144a68a741d4c0dff66aa5c5c5fd85593ff217bced3fc8ca783b8
  commons-digester:commons-digester:2.1:
    jar: e0b2b980a84fc6533c5ce291f1917b32c507f62bcad64198fff44368c2196a3d
  commons-lang:commons-lang:2.2:
    jar: be6e67bdc8066a03891b7c7f1737fa90ae29708f5a6bafedda2a41336bb4d528
  commons-lang:commons-lang:2.3:
    jar: 069361c71f22f8d7fbd4c3a568c015e2809327fc2e68699aeb63a64178cde56f
    sources: 89c1609d092a56ae3aebe1a2f62c84a635bc41f5717eecc39fed8a78b07f1bc7
  commons-lang:commons-lang:2.4:
    jar: 2c73b940c91250bc98346926270f13a6a10bb6e29d2c9316a70d134e382c873e
    sources: 8ceb33a5122d6540ebb90f114e9d52979cc364ab3ece2435a6df25c7b5b2e955
  commons-lang:commons-lang:2.5:
    jar: a64e0c73988fef8d5b73fc29d105a3a6e2dc5d9b90a94fca065cd2439dc56590
    sources: 8f243f4190c1663b56ff1bc66aa9354da6658fd388373144f0e81cb495d43c61
  commons-logging:commons-logging:1.4.0:
    jar: d175dbd751dd782a63bde28c7a039520e971f25e84b79c19b8435edc3603e0dc
  commons-validator:commons-validator:1.10.1:
    jar: ed74711a78d793ca37f6075e4a1e93d107233dfd20d0bb17e32bad88d38e56aa
  commons-validator:commons-validator:1.11.0:
    jar: b7e1dcdc60d581de82934f4600e25af9ad9366730af1704ddcbf459e4dcc85e5
    sources: 77a063f693602793cee0b64a2ebc066ce9120f2be966146b3b187fa6f921cbd4
    dependencies:
      - commons-beanutils:commons-beanutils:1.11.0
      - commons-digester:commons-digester:2.1
      - commons-logging:commons-logging:1.4.0
      - commons-collections:commons-collections:3.2.2
  joda-time:joda-time:2.2:
    jar: e5183ca131f7195bde5b27e4cd18deeb6d14f8bc5c483b1431421132927240af
    sources: e4c9ef888912cef316f0bb408c5949aaea9b519720ff6806e7ba727a073df856
    dependencies: ["org.joda:joda-convert:1.2"]
  joda-time:joda-time:2.3:
    jar: 602fd8006641f8b3afd589acbd9c9b356712bdcf0f9323557ec8648cd234983b
    sources: 8f107ca8d6416dc9345183df694cfe674378ed5cccc10f06d73a4a1cd10e3fb4
    dependencies: ["org.joda:joda-convert:1.2"]
  org.apache.commons:commons-lang3:3.18.0:
    jar: 4eeeae8d20c078abb64b015ec158add383ac581571cddc45c68f0c9ae0230720
  org.apache.commons:commons-lang3:3.19.0:
    jar: 32733ab4bc90b45b63eb72677d886961003fd4ed113e07b1028f9877cb2ac735
    sources: 374170a7d58183d0f930e41b0f2845bc1e26c2a2183dbc6e0e2a7f03bf035a16
  org.apache.commons:commons-lang3:3.20.0:
    jar: 69e5c9fa35da7a51a5fd2099dfe56a2d8d32cf233e2f6d770e796146440263f4
    sources: eec245e820ec2800a1780cf756aefb427c1c6170e06902e67ac15b6910ce6335
  org.apache.commons:commons-math3:3.0:
    jar: 0bde674d932bfc7f048390f86ceb631cf1e8790de7163c0e7bb22409599a38db
    sources: 8329824560cae26fd01364cf2894fae7b9736e04724338c08b9eb05fcecd1fcb
  org.apache.commons:commons-math3:3.1:
    jar: 761d0537ad90507286331fc46908f55e3f378c09642f1a6c30c2d96ed4d3f2d6
    sources: 5b4f8cdb4343e6b4786eccc758993c413dea4555e042f5676c8a931d50b3342c
  org.apache.commons:commons-math3:3.1.1:
    jar: a07e39d31c46032879f0a48ae1bd0142b17dd67664c008b50216e9891f346c54
  org.apache.commons:commons-math3:3.2:
    jar: 6268a9a0ea3e769fc493a21446664c0ef668e48c93d126791f6f3f757978fee2
    sources: b62d60712ea06fb6259506269b3a0ed73a7da5ee11f891c0eb0399eb9bc71e3f
  org.apache.commons:commons-text:1.14.0:
    jar: 121fce2282910c8f0c3ba793a5436b31beb710423cbe2d574a3fb7a73c508e92
    sources: 5330c503e49a845407d48eccfa41bc4ba29eade6f60feb49a6212fb5f57abaa5
  org.apache.commons:commons-text:1.15.0:
    jar: 58d2da30f058512a1e7f914e39241deca4dff5c27a085b4ed2faa9e7208067f6
    sources: 6fa2f1db12dc4147094be928a5b54d567cea287df54e4c76b7dfb6096c05439d
    dependencies:
      - org.apache.commons:commons-lang3:3.20.0
  org.joda:joda-convert:1.2:
    jar: 5703e1a2ac1969fe90f87076c1f1136822bf31d8948252159c86e6d0535c81a8
  org.json:json:20250107:
    jar: 85d4c1ab192d3117fd02c7fff1ec0fe63ade45cf56def7fe950ef060cf06e99f
  org.json:json:20250517:
    jar: 3ea61b2a06e31edf1c91134fe9106b0ebb16628be169f3db75bc7a2b06b45796
    sources: e946f18024a64653f6514d8706201b479c908bb2ace04eeab0fe3145721514a4
  org.json:json:20251224:
    jar: 2a3438fbf9293174ea82bdfa35e83d8b965cfe6bddc034a1ac5d60107174c209
    sources: a380c396038560c8c7993c9e6e128d499b0aebc218969d47113013f013508220
  org.jsoup:jsoup:1.23.1:
    jar: 8b15e2b28eeb1e0a88a9b7dab4dc0c23524491c56959785dea22f7846897b668
  org.jsoup:jsoup:1.23.2:
    jar: e9d8c856856680427f096d156f02a414289985c930998fcb519ce5be39b42003
    sources: f0ed21735857df93c3e461d1aecf89d28c3eda552f2e043d68959d341376aa17
    dependencies:
      - org.jspecify:jspecify:1.0.1
      - com.google.re2j:re2j:1.8
  org.jspecify:jspecify:1.0.1:
    jar: 070d75f261fe4c5b8202508366715f7f2d4660f88c8ef7e6d3575e48c9683b66
