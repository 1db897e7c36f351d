export interface ReadOptions {
  readonly signal?: AbortSignal;
}

/** Where one provider publishes. */
export interface Repository {
  /** Names it in messages. Providers whose repositories have one location share what is read from it. */
  readonly location: string;
  /** Its tags, in any order and whether they are versions or not. `undefined` if it does not exist. */
  versions(options: ReadOptions): Promise<readonly string[] | undefined>;
  /** The text of a release's metadata.yaml, or `undefined` if there is none. */
  metadata(version: string, options: ReadOptions): Promise<string | undefined>;
}

/** Gives the repository for a manifest label, such as `infrastructure-aws`, if it knows one. */
export type ReleaseSource = (label: string) => Repository | undefined;
