export interface AdminOptionDefinition {
  /** In Commander's syntax: `--dry-run` is a boolean, `--limit <count>` a string. */
  flags: string;
  description: string;
  choices?: readonly string[];
}

/** What the CLI needs to parse a command, and the admin server to validate it. */
export interface AdminCommandDefinition {
  summary: string;
  /** Required positional arguments. The CLI normalizes one named `host` or `file`. */
  argumentNames?: readonly string[];
  /** The request carries any number of hosts, which the CLI reads from a file. */
  acceptsHostList?: true;
  /** By the camelCase name of the flag. */
  options?: Record<string, AdminOptionDefinition>;
  /** The command changes state, so it accepts `--reason` and is written to the audit log. */
  isAudited?: true;
}

export type AdminOptions = Record<string, string | boolean | undefined>;

/** The body of `POST /admin/NAME`. */
export interface AdminRequest {
  args: string[];
  options?: AdminOptions;
  reason?: string;
  actor?: string;
}

export interface AdminCommand extends AdminCommandDefinition {
  name: string;
  run(input: { args: string[]; options: AdminOptions }): Promise<object>;
}

type StringTuple<Names> = { -readonly [Index in keyof Names]: string };

type HandlerInput<Definition> = {
  args: Definition extends { argumentNames: infer Names } ? StringTuple<Names> & string[] : string[];
  options: {
    [Name in keyof Definition["options" & keyof Definition]]?: OptionValue<
      Definition["options" & keyof Definition][Name]
    >;
  };
};

type OptionValue<Option> = Option extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Option extends { flags: `${string}<${string}` }
    ? string
    : boolean;

export type AdminHandlers<Definitions> = {
  [Name in keyof Definitions]: (input: HandlerInput<Definitions[Name]>) => Promise<object>;
};

/** Definitions are separate from handlers so that the CLI can build its parser without loading the server. */
export function bindAdminCommands<Definitions extends Record<string, AdminCommandDefinition>>(
  definitions: Definitions,
  handlers: AdminHandlers<Definitions>,
): AdminCommand[] {
  // The route schema validates each request against its definition before `run` is called.
  const validatedHandlers = handlers as Record<string, AdminCommand["run"]>;
  return Object.entries(definitions).map(([name, definition]) => ({
    ...definition,
    name,
    run: validatedHandlers[name] as AdminCommand["run"],
  }));
}

/** A Prometheus gauge whose value is read at each scrape. */
export interface GaugeDefinition {
  name: string;
  help: string;
  getValue(): number | Promise<number>;
}
