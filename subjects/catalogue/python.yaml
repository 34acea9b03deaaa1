# The bundled Python modules, each release with the SHA-256 of its wheel.
# Each fault has a test in python/<id>/ that passes on `fixed` and fails on `buggy`.
# `fixed_on` is the day of the fix's commit in the library's repository.
# `fix_lines` narrows releases that differ in more than the fix. Each hunk has its first line and its number of lines in
# `fixed`, and then in `buggy`.
- id: humanize-intcomma
  module: humanize.number
  fixed: ["humanize==4.2.1", 895af56cfc63e1d453df6899d3f13861ecdef23e02407d2a84741561210416da]
  buggy: ["humanize==4.2.0", f5f34d4a1112b5e3ce9a2cc674e606e3e1fc07a1a0f185444a1e5fe826264b01]
  fixed_on: 2022-06-21
- id: humanize-metric
  module: humanize.number
  fixed: ["humanize==4.4.0", 8830ebf2d65d0395c1bd4c79189ad71e023f277c2c7ae00f263124432e6f2ffa]
  buggy: ["humanize==4.3.0", 5dd159c9910cd57b94072e4d7decae097f0eb84c4645153706929a7f127cb2ef]
  fixed_on: 2022-08-08
  fix_lines: [[519, 1, 511, 1]]
- id: humanize-yottabyte
  module: humanize.filesize
  fixed: ["humanize==4.11.0", b53caaec8532bcb2fff70c8826f904c35943f8cecaca29d272d9df38092736c0]
  buggy: ["humanize==4.10.0", 39e7ccb96923e732b5c2e27aeaa3b10a8dfeeba3eb965ba7b74a3eb0e30040a6]
  fixed_on: 2024-09-29
  fix_lines: [[86, 5, 62, 1]]
- id: humanize-filesize
  module: humanize.filesize
  fixed: ["humanize==4.16.0", 353eb2f34c09d098b2880eee8bef21832eae6d174f48c5762fff7e5fcb74d01d]
  buggy: ["humanize==4.15.0", b1186eb9f5a9749cd9cb8565aee77919dd7c8d076161cf44d70e59e3301e1769]
  fixed_on: 2026-06-30
  fix_lines: [[102, 6, 98, 0]]
- id: boltons-dictutils
  module: boltons.dictutils
  fixed: ["boltons==24.0.0", 9618695a6ec4f50412e7072e5d78910a00b4111d0b9b549e4a3d60bc321e7807]
  buggy: ["boltons==23.1.1", 80a8cd930ff21fbf03545b9863e5799d0c3e7e0e3b2546bdaf2efccd7b3708cc]
  fixed_on: 2023-11-02
  fix_lines: [[874, 1, 893, 0]]
- id: boltons-iterutils
  module: boltons.iterutils
  fixed: ["boltons==26.0.0", ba077cac51b27532299634f87f5589b4080fa94a011b4d43a9247f775e9215c7]
  buggy: ["boltons==25.0.0", dc9fb38bf28985715497d1b54d00b62ea866eca3938938ea9043e254a3a6ca62]
  fixed_on: 2026-06-18
  fix_lines: [[161, 1, 161, 1]]
- id: boltons-strutils
  module: boltons.strutils
  fixed: ["boltons==26.1.0", 1d966b165805b83600b31af9f0db672e3b3313d9de438e22708a94ac5f4c93de]
  buggy: ["boltons==26.0.0", ba077cac51b27532299634f87f5589b4080fa94a011b4d43a9247f775e9215c7]
  fixed_on: 2026-07-17
  fix_lines: [[230, 7, 230, 0]]
- id: boltons-setutils
  module: boltons.setutils
  fixed: ["boltons==26.1.0", 1d966b165805b83600b31af9f0db672e3b3313d9de438e22708a94ac5f4c93de]
  buggy: ["boltons==26.0.0", ba077cac51b27532299634f87f5589b4080fa94a011b4d43a9247f775e9215c7]
  fixed_on: 2026-07-16
  fix_lines: [[161, 2, 161, 0], [421, 0, 413, 2], [422, 1, 416, 5]]
- id: semver-version
  module: semver.version
  fixed: ["semver==3.0.2", b1ea4686fe70b981f85359eda33199d60c53964284e0cfb4977d243e37cf4bf4]
  buggy: ["semver==3.0.1", 2a23844ba1647362c7490fe3995a86e097bb590d16f0f32dfc383008f19e4cdf]
  fixed_on: 2023-09-29
  fix_lines: [[673, 1, 673, 1]]
