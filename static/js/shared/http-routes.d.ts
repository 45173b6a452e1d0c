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

export interface Routes {
  "GET /api/csrf": { reply: { token: string } };
  "GET /api/gallery": { reply: GalleryItem[] };
  "GET /api/clips": { reply: Clips };
  "GET /api/states/{id}": { id: string; reply: StateSpace };
  "GET /api/visits/{id}": { id: string; reply: NodeStats };
  "POST /api/drafts/states/{id}": { id: string; body: DraftRequest; reply: StateSpace };
  "POST /api/drafts/visits/{id}": { id: string; body: DraftRequest; reply: NodeStats };
  "GET /api/profiles": { reply: Listing[] };
  "POST /api/profiles": { body: { name: string }; reply: { profile: string } };
  "DELETE /api/profiles/{id}": { id: string; reply: object };
  "PATCH /api/models/{id}": { id: string; body: { name: string }; reply: { ref: string } };
  "DELETE /api/models/{id}": { id: string; reply: object };
  "GET /api/jobs": { reply: JobState[] };
  "POST /api/jobs": { body: JobForm; reply: JobState };
  "DELETE /api/jobs/{id}": { id: string; reply: object };
  "POST /api/uploads": { body: FormData; reply: JobState };
  "POST /api/columns": { body: FormData; reply: LogPreview | null };
  "POST /api/preview": { body: JobForm; reply: Preview | null };
}

/** A route that has neither an id nor a body takes no argument. */
export type RouteArguments<Route extends keyof Routes> = keyof Routes[Route] extends "reply"
  ? []
  : [Omit<Routes[Route], "reply">];
