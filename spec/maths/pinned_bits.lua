-- Digests of what digests_spec.lua works out. They are frozen.

return {
  double = {
    arguments = "79cbec64407a01ad353ff1af60c0a0ff",
    exp = "2cd8a9e0305b5306", exp2 = "5326ef77169fc0c3", exp10 = "2c787129143623ef",
    expm1 = "1a48bcc30b56b909", log = "4ce01f8d2483cb18", log2 = "4d89f725042f3cf0",
    log10 = "6e873d097c851b85", log1p = "0682e8901e0e5e68", cbrt = "4923b8b962c524bc",
    sin = "46d00c3c0fce2079", cos = "367458eb4e87066a", tan = "5e345c966f0c3f70",
    asin = "1fbe1e8c00da049e", acos = "4277ab887c182fbf", atan = "53972ceb267c3c65",
    sinh = "758d4b8e6a43cc39", cosh = "6708815c3d527aee", tanh = "288fef4c68472d35",
    asinh = "0839e0c44c897b41", acosh = "1bb82c8b6f4e6ec3", atanh = "588518443c5a3e3f",
    erf = "2dbd9751415b5619", erfc = "2eab04df6b5fe9b8", lgamma = "6dd7a84d256e9cac",
    tgamma = "6068c1ae0725fa73", pow = "1332cd995f064b56", atan2 = "54a724422dc10981",
    hypot = "6a755978203d2317",
  },
  float = {
    arguments = "632934bf13b6eabc146bcc165bebc7cc",
    exp = "657a082e347b1935", exp2 = "2ad4fa5b6ae01369", exp10 = "5465fda85768ba76",
    expm1 = "1bc559041f4c7907", log = "383340b63d3ee558", log2 = "5fdf70c57a4b0b2f",
    log10 = "7d1aec637ee645dd", log1p = "76b4caab75b59264", cbrt = "68da28e363a11167",
    sin = "7ecacaa208c62214", cos = "76fcfeae7e1b7212", tan = "51be08150872b3eb",
    asin = "11e06bbb4c79ad00", acos = "65c6e80f7b4a2d1b", atan = "14aa82ab294e0f42",
    sinh = "0fa07aae3e708cb4", cosh = "6069cf1d50f2cd9b", tanh = "7cde8bd40535ee6a",
    asinh = "0d229aed71f2050a", acosh = "3a95bccb3c6dc6c8", atanh = "08a5884b450c700a",
    erf = "017bac9637ef6b3b", erfc = "7f43e63f75b19bc2", lgamma = "06cda72e49bbe728",
    tgamma = "33584e0908a7c4b6", pow = "290cbe987e04735d", atan2 = "7f4d80782931677d",
    hypot = "674142112bcacbca",
  },
  complex = {
    "59b6ab91218068dd", "10b1e5b64170996f", "1fd30b6c172209aa", "176c4a9c3fa89abe", "17a665481710d82e",
    "7195e13f77d88396", "658122370da4803d", "46ef6d0a61c799b8", "7195e13f77d88396", "46ef6d0a61c799b8",
  },
}
