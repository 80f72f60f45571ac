/** The package version. A test asserts that it equals the version in package.json. */
export const VERSION = "0.2.0";
