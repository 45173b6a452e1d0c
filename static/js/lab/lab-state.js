// This is all that the Lab knows, apart from what is typed in a form and not yet sent.

/** @import { JobState, Listing, ObjectsPreview, Preview } from "../shared/messages.js" */
/** @import { Upload } from "./upload-form.js" */

/**
 * @typedef {object} LabState
 * @property {Listing[]} listings
 * @property {string} chosenProfile The user chose this profile, but it may have been deleted since.
 * @property {string} [verb] This verb's tab is open.
 * @property {JobState[]} [jobs]
 * @property {Record<string, Preview | ObjectsPreview | Error | null>} previews One for each form.
 * @property {string} treeType The Distil form fits this type of tree.
 * @property {Upload[]} [log] These files hold a log whose columns are being shown.
 * @property {string} notice
 */

const GALLERY = "gallery";

/**
 * The gallery is not listed, because nothing can be written into it.
 * @param {Listing[]} listings
 */
export const ownProfiles = (listings) =>
  listings.map(({ profile }) => profile).filter((name) => name !== GALLERY);

/**
 * The chosen profile stands until the listings show that it is gone.
 * @param {Pick<LabState, "listings" | "chosenProfile">} state
 */
export const currentProfile = ({ listings, chosenProfile }) =>
  !listings.length || ownProfiles(listings).includes(chosenProfile) ? chosenProfile : "default";

/**
 * The current profile comes first, with its newest models first.
 * @param {Pick<LabState, "listings" | "chosenProfile">} state
 * @returns {Listing[]}
 */
export function listingsInOrder(state) {
  const own = state.listings.find(({ profile }) => profile === currentProfile(state));
  if (!own) return [];
  const items = [...own.items].sort((a, b) => b.created.localeCompare(a.created));
  return [{ ...own, items }, ...state.listings.filter((other) => other !== own)];
}

/**
 * @param {Listing[]} listings
 * @param {string | null} ref
 */
export const findModel = (listings, ref) =>
  listings.flatMap(({ items }) => items).find((model) => model.ref === ref);

/**
 * The result is the same model in the same profile, under whatever name it has now.
 * @param {Listing[]} listings
 * @param {{ref: string, id: string}} held
 */
export function findAgain(listings, { ref, id }) {
  const home = listings.find(({ profile }) => ref.startsWith(`${profile}/`));
  const equal = home?.items.filter((model) => model.id === id) ?? [];
  return equal.find((model) => model.ref === ref) ?? equal.at(0);
}

/** @param {JobState} job */
export const isBusy = ({ state }) => state === "waiting" || state === "running";

/**
 * A field that lists no fitters is for all of them.
 * @param {string | undefined} fitters Spaces separate the types of tree.
 * @param {string} treeType
 */
export const suitsTreeType = (fitters, treeType) =>
  fitters === undefined || fitters.split(/\s+/).includes(treeType);
