# Paths are from the project's root. See "The desktop app" in docs/installing.md.
appId: isto.discovery.desktop
directories:
  app: release/app/shell
  output: release/desktop
icon: desktop/shell/icon.png
extraMetadata:
  homepage: https://istointents.org
publish: null

# Everything is bundled.
npmRebuild: false
files:
  - "**/*"
  - "!**/node_modules/**"

# Next to app.asar: the command that agent apps start, and the bundle for Claude Desktop.
extraResources:
  - from: release/app
    to: .
    filter: ["**/*", "!shell/**"]

electronFuses:
  # Agent apps run the proxy with this executable in Node mode. In GUI mode it has no stdin on Windows.
  runAsNode: true
  # The same fuse governs NODE_EXTRA_CA_CERTS, which a network that inspects TLS needs.
  enableNodeOptionsEnvironmentVariable: true
  enableNodeCliInspectArguments: false
  # No cookie is stored, and the key would cause a Keychain prompt on macOS.
  enableCookieEncryption: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

# Installers only. Agent apps store the executable's path, which is not stable in an AppImage or a mounted disk image.
linux:
  target: [deb, rpm]
  category: Utility
  maintainer: The isto-discovery authors
  vendor: The isto-discovery authors
mac:
  target:
    - target: pkg
      arch: universal
  category: public.app-category.utilities
pkg:
  isRelocatable: false
win:
  target: nsis
