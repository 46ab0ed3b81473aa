// What a client of one OpenAPI document would trip over in another.

type Direction = "request" | "reply";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minItems", "minLength"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxItems", "maxLength"];
const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
const notIn = (items: unknown[], others: unknown[]) => items.filter((item) => !others.includes(item));

export function breakingChanges(released: any, current: any): string[] {
  const compared = new Map<string, string[]>();
  const follow = (root: any, item: any): any => {
    if (!item?.$ref) return item;
    const { $ref, ...beside } = item;
    const steps: string[] = $ref.split("/").slice(1);
    return {
      ...follow(
        root,
        steps.reduce((parent, step) => parent[step], root),
      ),
      ...beside,
    };
  };

  /** A request may take more than it did. A reply may hold more fields, but no other values. */
  function ofSchema(oldOne: any, newOne: any, way: Direction, at: string): string[] {
    if (typeof oldOne !== "object") return [];
    if (newOne === undefined) return [`${at} is gone`];
    if (oldOne.$ref) {
      const pair = JSON.stringify([oldOne, newOne, way]);
      if (!compared.has(pair)) compared.set(pair, ofSchema(follow(released, oldOne), newOne, way, at));
      return compared.get(pair)!;
    }
    const [was, is] = [oldOne, follow(current, newOne)];
    const forms = (schema: any): any[] => schema.anyOf ?? schema.oneOf ?? [schema];
    if (forms(was)[0] === was && forms(is)[0] === is) return ofForm(was, is, way, at);
    return forms(was).flatMap((form) => {
      const tries = forms(is).map((other) => ofSchema(form, other, way, at));
      return tries.sort((a, b) => a.length - b.length)[0];
    });
  }

  function ofForm(was: any, is: any, way: Direction, at: string): string[] {
    const [sender, receiver] = way === "request" ? [was, is] : [is, was];
    const values = (schema: any) => listOf(schema.enum ?? schema.const);
    const narrower = (sent: unknown[], taken: unknown[]) =>
      taken.length > 0 && (sent.length === 0 || notIn(sent, taken).length > 0);
    const tighter = (key: string, sign: number) => key in receiver && !(sign * sender[key] >= sign * receiver[key]);
    const faults = [
      narrower(listOf(sender.type), listOf(receiver.type)) && "has another type",
      narrower(values(sender), values(receiver)) && "has other values",
      "default" in was && JSON.stringify(was.default) !== JSON.stringify(is.default) && "has another default",
      ...LOWER_BOUNDS.map((key) => tighter(key, 1) && `has another ${key}`),
      ...UPPER_BOUNDS.map((key) => tighter(key, -1) && `has another ${key}`),
      ...notIn(listOf(receiver.required), listOf(sender.required)).map((key) => `differs in requiring ${key}`),
    ];
    const within = (key: string) =>
      Object.keys(was[key] ?? {}).flatMap((name) => ofSchema(was[key][name], is[key]?.[name], way, `${at}.${name}`));
    return [
      ...faults.filter(Boolean).map((fault) => `${at} ${fault}`),
      ...within("properties"),
      ...within("prefixItems"),
      ...ofSchema(was.items, is.items, way, `${at}[]`),
    ];
  }

  const ofContent = (was: any, is: any, way: Direction, at: string) => [
    ...Object.keys(was?.content ?? {}).flatMap((type) =>
      ofSchema(was.content[type].schema, is?.content[type]?.schema, way, `${at} ${type}`),
    ),
    ...notIn(Object.keys(was?.headers ?? {}), Object.keys(is?.headers ?? {})).map((name) => `${at} ${name} is gone`),
  ];

  const optionsOf = ({ parameters = [] }: any) => ({
    properties: Object.fromEntries(parameters.map(({ name, schema }: any) => [name, schema])),
    required: parameters.filter(({ required }: any) => required).map(({ name }: any) => name),
  });

  function ofOperation(was: any, is: any, at: string): string[] {
    if (!is) return [`${at} is gone`];
    const ofReply = (status: string) =>
      ofContent(
        follow(released, was.responses[status]),
        follow(current, is.responses[status]),
        "reply",
        `${at} ${status}`,
      );
    return [
      ...ofSchema(optionsOf(was), optionsOf(is), "request", `${at} query`),
      ...ofContent(was.requestBody, is.requestBody, "request", `${at} body`),
      ...Object.keys(was.responses).flatMap(ofReply),
    ];
  }

  return Object.entries<any>(released.paths).flatMap(([path, methods]) =>
    Object.keys(methods).flatMap((method) => ofOperation(methods[method], current.paths[path]?.[method], path)),
  );
}
