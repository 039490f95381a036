-- Runs busted inside the kpl command, from the repository's root: build/kpl spec/support/main.lua [busted's arguments]

package.path = "./?.lua;./?/init.lua;" .. package.path

-- Loaded before busted starts, which would otherwise unload them after each file.
require "kpl"
require "spec.support.files"

require "busted.runner" { standalone = false, output = "spec.support.report" }
