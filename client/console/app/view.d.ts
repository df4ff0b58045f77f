// What every page of a domain is given.
interface View {
  domain: string;
  model: Model;
  summary: DomainSummary;
  // Every domain that the caller may read.
  domains: DomainSummary[];
  // The record that the address names, if any.
  ref: string;
  params: URLSearchParams;
  // Aborts when the page is left.
  signal: AbortSignal;
  // Calls an RPC on this domain. A read is dropped when the page is left; a write never is.
  read<Name extends keyof Responses>(name: Name, request?: object): Promise<Responses[Name]>;
  write<Name extends keyof Responses>(name: Name, request: object): Promise<Responses[Name]>;
  // Draws the page anew, or only brings `summary` and the navigation's counts up to date.
  reload(): void;
  recount(): Promise<void>;
}

// What h() takes as content. Text is always text.
type Content = Node | string | false | null | undefined | Content[];
