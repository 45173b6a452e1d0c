// These are the JSON routes that the pages call. `id` fills the `{id}` in a route's path.

import type {
  Clips,
  DraftRequest,
  GalleryItem,
  JobForm,
  JobState,
  Listing,
  LogPreview,
  NodeStats,
  Preview,
  StateSpace,
} from "./messages.js";

/** It holds the content id of what is meant, as a name may have passed to something else. */
type Held = { id: string };

/** This is what would be lost with a model or a profile, and what stands in the way. */
export interface Removal extends Held {
  text: string;
  obstacle: string;
}

export interface Routes {
  "GET /api/csrf": { reply: { token: string } };
  "GET /api/gallery": { reply: GalleryItem[] };
  "GET /api/clips": { reply: Clips };
  "GET /api/states/{id}": { id: string; query: Held; reply: StateSpace };
  "GET /api/visits/{id}": { id: string; query: Held; reply: NodeStats };
  "POST /api/drafts/states/{id}": {
    id: string;
    query: Held;
    body: DraftRequest;
    reply: StateSpace;
  };
  "POST /api/drafts/visits/{id}": { id: string; query: Held; body: DraftRequest; reply: NodeStats };
  "GET /api/profiles": { reply: Listing[] };
  "POST /api/profiles": { body: { name: string }; reply: { profile: string } };
  "GET /api/removals/{id}": { id: string; query?: Held; reply: Removal };
  "DELETE /api/profiles/{id}": { id: string; query: Held; reply: object };
  "PATCH /api/models/{id}": {
    id: string;
    query: Held;
    body: { name: string };
    reply: { ref: string };
  };
  "DELETE /api/models/{id}": { id: string; query: Held; reply: object };
  "GET /api/jobs": { reply: JobState[] };
  "POST /api/jobs": { body: JobForm; reply: JobState };
  "POST /api/jobs/{id}": { id: string; reply: JobState };
  "DELETE /api/jobs/{id}": { id: string; reply: object };
  "POST /api/uploads": { body: FormData; reply: JobState };
  "POST /api/columns": { body: FormData; reply: LogPreview | null };
  "POST /api/preview": { body: JobForm; reply: Preview | null };
}

/** A route that has neither an id nor a body takes no argument. */
export type RouteArguments<Route extends keyof Routes> = keyof Routes[Route] extends "reply"
  ? []
  : [Omit<Routes[Route], "reply">];
