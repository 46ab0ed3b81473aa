/** Long work calls this as it goes. `step` is a few words for a person, such as "Comparing frames". */
export type Progress = (step: string, done: number, total: number) => void;
