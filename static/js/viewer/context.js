// What every part of the viewer may reach of the others.

import type { Bookmark, Load } from "./messages.js";
import type { Player } from "./player.js";
import type { Tree } from "./tree.js";
import type { TreeMaps } from "./tree-maps.js";

export interface Desk {
  player: Player;
  tree: Tree | undefined;
  maps: TreeMaps | undefined;
  /** The chosen node. */
  readonly node: number | undefined;
  select(node: number | undefined): void;
  /** Pauses at a step of this game. */
  seek(step: number): Promise<unknown>;
  /** Pauses at an instant of any game of this model. */
  visit(instant: Omit<Bookmark, "title">): Promise<unknown>;
  load(request: Load, thenPlay: boolean): Promise<boolean>;
  redraw(): void;
}
