import type { ServerId } from "../bindings/ServerId";

export const getServerKey = ({ fileId, on, name }: ServerId) => `${fileId}/${on}/${name}`;

export const isSameServer = (left: ServerId | null, right: ServerId | null) =>
  left?.name === right?.name && left?.fileId === right?.fileId && left?.on === right?.on;
