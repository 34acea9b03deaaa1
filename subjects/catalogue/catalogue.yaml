# The bundled subjects. An id such as Lang-45 is the fault's name in Defects4J.
# Each fault has a test in triggers/<id>/ that passes on `fixed` and fails on `buggy`.
subjects:
  - id: Lang-41
    class: org.apache.commons.lang.ClassUtils
    fixed: commons-lang:commons-lang:2.5
    buggy: commons-lang:commons-lang:2.4
  - id: Lang-45
    class: org.apache.commons.lang.WordUtils
    fixed: commons-lang:commons-lang:2.5
    buggy: commons-lang:commons-lang:2.4
  - id: Lang-47
    class: org.apache.commons.lang.text.StrBuilder
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
  - id: Lang-49
    class: org.apache.commons.lang.math.Fraction
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
  - id: Lang-51
    class: org.apache.commons.lang.BooleanUtils
    fixed: commons-lang:commons-lang:2.4
    buggy: commons-lang:commons-lang:2.3
  - id: Lang-57
    class: org.apache.commons.lang.LocaleUtils
    fixed: commons-lang:commons-lang:2.3
    buggy: commons-lang:commons-lang:2.2
  - id: Math-5
    class: org.apache.commons.math3.complex.Complex
    fixed: org.apache.commons:commons-math3:3.2
    buggy: org.apache.commons:commons-math3:3.1.1
  - id: Math-27
    class: org.apache.commons.math3.fraction.Fraction
    fixed: org.apache.commons:commons-math3:3.1
    buggy: org.apache.commons:commons-math3:3.0
  - id: Codec-17
    class: org.apache.commons.codec.binary.StringUtils
    fixed: commons-codec:commons-codec:1.11
    buggy: commons-codec:commons-codec:1.10
  - id: Time-8
    class: org.joda.time.DateTimeZone
    fixed: joda-time:joda-time:2.3
    buggy: joda-time:joda-time:2.2
  - id: Codec-Soundex
    class: org.apache.commons.codec.language.Soundex
    fixed: commons-codec:commons-codec:1.11
  - id: Cli-Option
    class: org.apache.commons.cli.Option
    fixed: commons-cli:commons-cli:1.2

# SHA-256 of each file.
releases:
  commons-cli:commons-cli:1.2:
    jar: e7cd8951956d349b568b7ccfd4f5b2529a8c113e67c32b028f52ffda371259d9
    sources: b7017c4e576504decd4230f54d79d1140060d57d4d0a65fd3746c0758450a6f1
  commons-codec:commons-codec:1.10:
    jar: 4241dfa94e711d435f29a4604a3e2de5c4aa3c165e23bd066be6fc1fc4309569
  commons-codec:commons-codec:1.11:
    jar: e599d5318e97aa48f42136a2927e6dfa4e8881dff0e6c8e3109ddbbff51d7b7d
    sources: 901cb5d1f7c2877017c95d3c5efd5a497738d0162ef72cdf58e9cb13f50b2e9c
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
  joda-time:joda-time:2.2:
    jar: e5183ca131f7195bde5b27e4cd18deeb6d14f8bc5c483b1431421132927240af
    dependencies: ["org.joda:joda-convert:1.2"]
  joda-time:joda-time:2.3:
    jar: 602fd8006641f8b3afd589acbd9c9b356712bdcf0f9323557ec8648cd234983b
    sources: 8f107ca8d6416dc9345183df694cfe674378ed5cccc10f06d73a4a1cd10e3fb4
    dependencies: ["org.joda:joda-convert:1.2"]
  org.apache.commons:commons-math3:3.0:
    jar: 0bde674d932bfc7f048390f86ceb631cf1e8790de7163c0e7bb22409599a38db
  org.apache.commons:commons-math3:3.1:
    jar: 761d0537ad90507286331fc46908f55e3f378c09642f1a6c30c2d96ed4d3f2d6
    sources: 5b4f8cdb4343e6b4786eccc758993c413dea4555e042f5676c8a931d50b3342c
  org.apache.commons:commons-math3:3.1.1:
    jar: a07e39d31c46032879f0a48ae1bd0142b17dd67664c008b50216e9891f346c54
  org.apache.commons:commons-math3:3.2:
    jar: 6268a9a0ea3e769fc493a21446664c0ef668e48c93d126791f6f3f757978fee2
    sources: b62d60712ea06fb6259506269b3a0ed73a7da5ee11f891c0eb0399eb9bc71e3f
  org.joda:joda-convert:1.2:
    jar: 5703e1a2ac1969fe90f87076c1f1136822bf31d8948252159c86e6d0535c81a8
