# The two files of CraigslistBargain that `listings: craigslist` reads, at their authors' addresses.
validation.json:
  url: https://worksheets.codalab.org/rest/bundles/0x15c4160b43d44ee3a8386cca98da138c/contents/blob/parsed.json
  sha256: 03b35dc18bd90d87dac46893ac4db8ab3eed51786d192975be68d3bab38e306e
test.json:
  url: https://worksheets.codalab.org/rest/bundles/0x54d325bbcfb2463583995725ed8ca42b/contents/blob/
  sha256: c802f15f80ea3066d429375393319d7234daacbd6a26a6ad5afd0ad78a2f7736
