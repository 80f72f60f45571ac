import { EventEmitter } from "node:events";
import type * as Electron from "electron";

/** Creates a function that records its calls. `vi.fn` cannot be imported outside a test worker. */
type SpyFactory = <Implementation extends () => unknown>(
  implementation?: Implementation,
) => Implementation & (() => never);

/** Restricts `members` to names and signatures that `Api` has. */
function createEmitter<Api>(members: Partial<Api>) {
  return Object.assign(new EventEmitter(), members);
}

/** Emits an event and returns whether a listener prevented its default action. */
export function emitCancelable(emitter: EventEmitter, name: string): boolean {
  let isPrevented = false;
  emitter.emit(name, { preventDefault: () => (isPrevented = true) });
  return isPrevented;
}

/** The part of the `electron` module that the shell uses. Instances that share `locks` compete for them by userData. */
export function createMockElectron(createSpy: SpyFactory, locks = new Set<string>()) {
  let userData = "default";
  const app = createEmitter<Electron.App>({
    setPath(_name, path) {
      userData = path;
    },
    requestSingleInstanceLock: () => !locks.has(userData) && Boolean(locks.add(userData)),
    whenReady: async () => {},
    getPreferredSystemLanguages: () => ["sk-SK"],
    setAppUserModelId: createSpy(),
    setBadgeCount: createSpy(),
    quit: createSpy(),
    exit: createSpy(),
  });
  const webRequest = { onBeforeRequest: createSpy() } satisfies Partial<Electron.WebRequest>;
  const session = {
    setPermissionCheckHandler: createSpy(),
    setPermissionRequestHandler: createSpy(),
  } satisfies Partial<Electron.Session>;
  const page = createEmitter<Electron.WebContents>({
    session: { ...session, webRequest } as unknown as Electron.Session,
    setWindowOpenHandler: createSpy(),
  });
  const window = createEmitter<Electron.BrowserWindow>({
    webContents: page as unknown as Electron.WebContents,
    show: createSpy(),
    hide: createSpy(),
    isMinimized: () => false,
    loadURL: createSpy(async () => {}),
  });
  const tray = createEmitter<Electron.Tray>({ setToolTip: createSpy(), setContextMenu: createSpy() });
  const notification = createEmitter<Electron.Notification>({ show: createSpy(), close: createSpy() });

  function createWindow() {
    app.emit("web-contents-created", {}, page);
    return window;
  }
  function getTray() {
    return tray;
  }
  function getNotification() {
    return notification;
  }

  const exports = {
    app,
    BrowserWindow: createSpy(createWindow),
    Tray: createSpy(getTray),
    Notification: createSpy(getNotification),
    dialog: { showErrorBox: createSpy() } satisfies Partial<Electron.Dialog>,
    shell: { openExternal: createSpy(async () => {}) } satisfies Partial<Electron.Shell>,
    Menu: { setApplicationMenu: createSpy(), buildFromTemplate: createSpy() } satisfies Partial<typeof Electron.Menu>,
    nativeImage: { createFromPath: () => ({ resize: createSpy() }) },
  } satisfies Partial<Record<keyof typeof Electron, unknown>>;
  return { exports, window, page, session, webRequest, tray, notification };
}
