import { load } from "sortal";

const typer = await load();

export async function POST(request) {
  return Response.json(await typer.type(await request.text()));
}
