// The payloads of the server's custom requests. Line numbers are 1-based.

export interface Status {
  /** Such as `22` or `18 to 23`. */
  llvmVersions: string;
}

export interface Pass {
  name: string;
  description: string;
}

export type PictureKind = "cfg" | "storage" | "tbaa";

export interface Picture {
  graphs: Graph[];
  maps: StorageMap[];
}

export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: { from: number; to: number; label: string; back: boolean }[];
  groups: { label: string; parent: number | null }[];
  note: string | null;
}

export interface GraphNode {
  /** The first row is the heading. */
  rows: { text: string; line: number | null; tone: "plain" | "muted" | "good" | "bad" }[];
  group: number | null;
  current: boolean;
}

export interface StorageMap {
  function: string;
  storage: string;
  size: number;
  members: Member[];
  subsets: { first_byte: number; last_byte: number; tag: string | null }[];
}

export interface Member {
  name: string;
  type: string;
  offset: number;
  size: number;
  subset: number | null;
  line: number;
  target: boolean;
  current: boolean;
}

/** From the extension to the panel. */
export interface RenderMessage {
  kind: PictureKind;
  picture: Picture;
}

/** From the panel to the extension. */
export type PanelMessage =
  { type: "ready" } | { type: "jump"; line: number } | { type: "show"; kind: PictureKind };
