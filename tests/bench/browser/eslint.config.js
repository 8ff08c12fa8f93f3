// The browser tests' rules, for this folder.
import rules from "../../browser/eslint.config.js";

const here = (files) => files.map((pattern) => pattern.replace("tests/browser", "tests/bench/browser"));

export default rules.map((entry) => (entry.files ? { ...entry, files: here(entry.files) } : entry));
